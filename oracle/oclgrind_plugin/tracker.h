// Follows the doubts through registers, memory, calls and branches, one work-group at a time.
#pragma once

#include "oracle/oclgrind_plugin/arguments.h"
#include "oracle/oclgrind_plugin/contents.h"
#include "oracle/oclgrind_plugin/reach.h"

namespace clshrink::oracle::plugin {

class Tracker {
 public:
  Tracker(const Plan& plan, Sites& sites, const Arguments& arguments, Findings& findings, Contents& global)
      : plan_(plan), sites_(sites), arguments_(arguments), findings_(findings), global_(global) {}

  void begin_group(const oclgrind::WorkGroup& group, const oclgrind::Kernel& kernel);
  void pass_barrier();
  void end_group();

  // Oclgrind tells of an instruction's accesses first, and then of the instruction.
  void note(const Access& access) { accesses_.push_back(access); }
  void note_order(bool matters) { depends_on_order_ = matters; }  // of the present atomic operation
  void follow(const oclgrind::WorkItem& work_item, std::size_t index, const Site& site,
              const oclgrind::TypedValue& result);
  // A work-group's own copy, as a load and then a store.
  void note_group_access(const Access& access);

 private:
  struct Item {
    std::vector<Doubt> registers;
    Contents variables;
    std::vector<Access> global_stores;
    Doubt path;  // not exact once the work-item may have taken another branch, or stored elsewhere
  };

  Contents& contents_of(const Access& access);
  void follow_instruction(const Step& step);
  void follow_built_in(const Step& step);
  void compute(const Step& step);
  void load(const Step& step, Doubt address);
  void check_access(const Step& step, const Access& whole, std::size_t lanes);
  void store(const Step& step, Doubt address);
  void renew_variable(const Step& step, const llvm::Value* variable);
  void copy(const Step& step);
  void update_atomically(const Step& step);
  void store_second_results(const Step& step);
  void enter_function(const Step& step);
  void decide(const Step& step, Doubt doubt, const char* use);

  const Plan& plan_;
  Sites& sites_;
  const Arguments& arguments_;
  Findings& findings_;
  Contents& global_;
  Contents local_;
  Reach reach_{sites_};
  std::vector<Item> items_;
  Item* item_ = nullptr;
  std::vector<Access> accesses_;
  bool depends_on_order_ = false;
  std::size_t most_stores_ = 1;
};

}  // namespace clshrink::oracle::plugin
