// Oclgrind's hooks. The plugin runs inside the worker's child, and adds its observations to that child's answer.
#include <unistd.h>

#include <chrono>
#include <random>

#include "oracle/oclgrind_plugin/arguments.h"
#include "oracle/oclgrind_plugin/arithmetic.h"
#include "oracle/oclgrind_plugin/built_ins.h"
#include "oracle/oclgrind_plugin/images.h"
#include "oracle/oclgrind_plugin/protocol_json.h"
#include "oracle/oclgrind_plugin/tracker.h"
#include "oracle/worker/protocol/message.h"
#include "oracle/worker/system/linux/stream.h"

namespace clshrink::oracle::plugin {
namespace {

using oclgrind::Memory;
using oclgrind::WorkGroup;
using oclgrind::WorkItem;

void add_to_answer(std::string_view name, std::string_view text) {
  const std::string frame = worker::frame(worker::Message().add(name, text).encode());
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t size = write(worker::driver_output, rest.data(), rest.size());
    if (size < 0 && errno != EAGAIN && errno != EINTR) return;
    rest.remove_prefix(std::max<ssize_t>(size, 0));
  }
}

Plan plan_in(const std::string& source) {
  return nlohmann::json::parse(source.substr(source.rfind(plan_marker) + plan_marker.size()));
}

// Keeps a large launch within its budget, by running a sample of its work-groups.
class Schedule {
 public:
  Schedule(const oclgrind::KernelInvocation& launch, std::uint64_t max_steps)
      : groups_(const_cast<oclgrind::KernelInvocation&>(launch).m_workGroups), max_steps_(max_steps) {}

  // The groups run in their usual order for a quarter of the budget. Then comes the last group, and then the others in
  // a seeded random order, a few neighbours at a time so that races between neighbours show.
  void after_group(std::size_t groups_run, std::uint64_t steps) {
    if (max_steps_ == 0 || groups_run == groups_.size()) return;
    if (steps > max_steps_ && is_shuffled_) return groups_.resize(groups_run);
    if (steps < max_steps_ / 4 || std::exchange(is_shuffled_, true)) return;
    std::vector<std::size_t> ends;
    for (std::size_t end = groups_.size(); end > groups_run; end -= std::min(end, neighbours)) ends.push_back(end);
    std::shuffle(ends.begin() + 1, ends.end(), std::mt19937(1));
    const std::vector<oclgrind::Size3> usual = groups_;
    groups_.resize(groups_run);
    for (const std::size_t end : ends)
      for (std::size_t at = end; at > groups_run && at + neighbours > end; --at) groups_.push_back(usual[at - 1]);
  }

 private:
  static constexpr std::size_t neighbours = 4;

  std::vector<oclgrind::Size3>& groups_;
  std::uint64_t max_steps_;
  bool is_shuffled_ = false;
};

// All that lasts for one launch.
struct Watch {
  explicit Watch(const oclgrind::KernelInvocation& launch)
      : launch(launch),
        plan(plan_in(launch.getKernel()->getProgram()->getSource())),
        sites(*launch.getKernel()->getFunction(), plan.is_relaxed),
        arguments(*launch.getKernel(), *launch.getContext()->getGlobalMemory()),
        findings(sites, arguments.names()),
        schedule(launch, plan.max_steps) {
    arguments.prepare(plan, global);
    seen.groups = launch.m_workGroups.size();
  }

  const oclgrind::KernelInvocation& launch;
  Plan plan;
  Sites sites;
  Arguments arguments;
  Findings findings;
  Observations& seen = findings.observations;
  Schedule schedule;
  Contents global;
  Races races{findings};
  Tracker tracker{plan, sites, arguments, findings, global};

  oclgrind::Size3 group_size;
  std::vector<std::uint64_t> steps_of_items;
  std::uint64_t steps = 0;
  bool has_stopped = false;
  std::chrono::steady_clock::time_point last_progress = std::chrono::steady_clock::now();
};

class Watcher : public oclgrind::Plugin {
 public:
  using Plugin::Plugin;

  bool isThreadSafe() const override { return false; }

  void kernelBegin(const oclgrind::KernelInvocation* launch) override { watch_.emplace(*launch); }

  void kernelEnd(const oclgrind::KernelInvocation* /*launch*/) override {
    Watch& watch = *watch_;
    watch.findings.stop_awaiting_race();
    watch.arguments.list_writes(watch.global, watch.findings);
    if (watch.plan.lists_reads) watch.seen.reads = watch.arguments.first_reads(watch.races);
    watch.seen.lines = watch.sites.lines();
    std::string bytes;
    const nlohmann::json json = watch.seen;
    watch_.reset();
    nlohmann::json::to_msgpack(json, bytes);
    add_to_answer("observations", bytes);
  }

  void workGroupBegin(const WorkGroup* group) override {
    const oclgrind::Size3 size = watch_->group_size = group->getGroupSize();
    const std::size_t items = size.x * size.y * size.z;
    watch_->steps_of_items.assign(items, 0);
    watch_->races.begin_group(items);
    watch_->tracker.begin_group(*group, *watch_->launch.getKernel());
  }

  // Oclgrind makes a barrier of wait_group_events, which orders nothing but the copy.
  void workGroupBarrier(const WorkGroup* group, std::uint32_t fences) override {
    const Site& site = watch_->sites.of(group->getCurrentBarrier());
    if (site.precision.role == Role::barrier) watch_->races.pass_barrier(fences, site.index);
    watch_->tracker.pass_barrier();
  }

  void workGroupComplete(const WorkGroup* /*group*/) override {
    // Setting up a work-item takes time, and a record takes memory, so both count against the budget.
    constexpr std::uint64_t steps_of_a_start = 20, steps_of_a_record = 4;
    Watch& watch = *watch_;
    watch.tracker.end_group();
    watch.findings.stop_awaiting_race();
    for (const std::uint64_t steps : watch.steps_of_items) {
      watch.steps += steps + steps_of_a_start;
      watch.seen.longest_item = std::max(watch.seen.longest_item, steps);
    }
    const std::uint64_t spent = watch.steps + steps_of_a_record * (watch.races.records() + watch.global.records());
    watch.schedule.after_group(++watch.seen.groups_run, spent);
    show_progress(spent);
  }

  void instructionExecuted(const WorkItem* item, const llvm::Instruction* instruction,
                           const oclgrind::TypedValue& result) override {
    Watch& watch = *watch_;
    Site& site = watch.sites.of(instruction);
    site.has_run = true;
    const std::uint32_t index = index_of(item);
    if (watch.seen.fault.text.empty()) watch.tracker.follow(*item, index, site, result);
    watch.seen.is_endless = ++watch.steps_of_items[index] == watch.plan.max_steps_of_item;
    constexpr std::uint64_t patience = 1'000'000;
    if (watch.findings.awaits_race() && watch.steps_of_items[index] > patience) watch.findings.stop_awaiting_race();
    watch.has_stopped = watch.seen.is_endless || !watch.seen.fault.text.empty();
    if (watch.has_stopped) throw oclgrind::FatalError("stopped by clshrink", __FILE__, __LINE__);
  }

  void memoryLoad(const Memory* memory, const WorkItem* item, std::size_t address, std::size_t size) override {
    const Access access{memory, address, size};
    if (!counts(access)) return;
    if (needs_race_check(access)) watch_->races.read(access, actor(item));
    watch_->tracker.note(access);
  }

  void memoryStore(const Memory* memory, const WorkItem* item, std::size_t address, std::size_t size,
                   const std::uint8_t* bytes) override {
    const Access access{memory, address, size, true};
    if (!counts(access)) return;
    if (needs_race_check(access)) {
      const Races::Actor writer = actor(item);
      if (writer.site->lanes_of_target > 0) watch_->races.rewrite(vector_around(access, *item, *writer.site), writer);
      watch_->races.write(access, writer, bytes);
    }
    watch_->tracker.note(access);
  }

  void memoryLoad(const Memory* memory, const WorkGroup* group, std::size_t address, std::size_t size) override {
    const Access access{memory, address, size};
    if (!counts(access)) return;
    watch_->races.read(access, actor(group));
    watch_->tracker.note_group_access(access);
  }

  void memoryStore(const Memory* memory, const WorkGroup* group, std::size_t address, std::size_t size,
                   const std::uint8_t* bytes) override {
    const Access access{memory, address, size, true};
    if (!counts(access)) return;
    watch_->races.write(access, actor(group), bytes);
    watch_->tracker.note_group_access(access);
  }

  // Every atomic operation has a load, and then a store unless it is a comparison that fails.
  void memoryAtomicLoad(const Memory* memory, const WorkItem* item, oclgrind::AtomicOp operation, std::size_t address,
                        std::size_t size) override {
    const Access access{memory, address, size, true};
    if (!counts(access)) return;
    watch_->races.read(access, actor(item));
    watch_->tracker.note(access);
    watch_->tracker.note_order(operation == oclgrind::AtomicCmpXchg);
  }

  void memoryAtomicStore(const Memory* memory, const WorkItem* item, oclgrind::AtomicOp operation, std::size_t address,
                         std::size_t size) override {
    const Access access{memory, address, size, true};
    if (counts(access) && watch_->races.update(access, actor(item), operation)) watch_->tracker.note_order(true);
  }

  // Oclgrind itself finds bad addresses and barriers that not all work-items reach.
  void log(oclgrind::MessageType type, const char* message) override {
    if (!watch_ || watch_->has_stopped || type != oclgrind::ERROR || is_varying()) return;
    const std::string_view text = message;
    const std::size_t line_end = text.find('\n');
    if (text.starts_with("OCLGRIND FATAL ERROR")) {
      watch_->seen.obstacle = text.substr(line_end + 1, text.find('\n', line_end + 1) - line_end - 1);
      return;
    }
    const WorkItem* item = watch_->launch.getCurrentWorkItem();
    const llvm::Instruction* at =
        item != nullptr ? item->getCurrentInstruction() : watch_->launch.getCurrentWorkGroup()->getCurrentBarrier();
    const std::string headline(text.substr(0, std::min(line_end, text.find(" at "))));
    watch_->findings.fault(headline, {at != nullptr ? watch_->sites.of(at).index : UINT32_MAX});
  }

 private:
  bool counts(const Access& access) const {
    return watch_ && !is_varying() && access.size > 0 && access.memory->isAddressValid(access.address, access.size);
  }

  bool needs_race_check(const Access& access) const {
    return !access.is_private() &&
           (watch_->plan.lists_reads || (access.memory->getBuffer(access.address)->flags & CL_MEM_READ_ONLY) == 0);
  }

  std::uint32_t index_of(const WorkItem* item) const {
    const oclgrind::Size3 &at = item->m_localID, &size = watch_->group_size;
    return static_cast<std::uint32_t>(at.x + size.x * (at.y + size.y * at.z));
  }

  Races::Actor actor(const WorkItem* item) {
    return {index_of(item), &watch_->sites.of(item->getCurrentInstruction())};
  }
  Races::Actor actor(const WorkGroup* group) {
    return {Races::whole_group, &watch_->sites.of(group->getCurrentBarrier())};
  }

  void show_progress(std::uint64_t spent) {
    const auto now = std::chrono::steady_clock::now();
    if (now - watch_->last_progress < std::chrono::seconds(1)) return;
    watch_->last_progress = now;
    const Observations& seen = watch_->seen;
    const std::uint64_t budget = watch_->plan.max_steps;
    const std::uint64_t percent = std::max(100 * seen.groups_run / seen.groups, budget > 0 ? 100 * spent / budget : 0);
    add_to_answer("activity", "on Oclgrind, " + std::to_string(std::min<std::uint64_t>(percent, 100)) +
                                  "% done, with " + std::to_string(seen.groups_run) + " of " +
                                  std::to_string(seen.groups) + " work-groups");
  }

  std::optional<Watch> watch_;
};

}  // namespace
}  // namespace clshrink::oracle::plugin

// The worker makes one context, which lasts as long as its process.
extern "C" [[gnu::visibility("default")]] void initializePlugins(oclgrind::Context* context) {
  clshrink::oracle::plugin::replace_built_ins();
  clshrink::oracle::plugin::guard_image_built_ins();
  context->registerPlugin(new clshrink::oracle::plugin::Watcher(context));
}
