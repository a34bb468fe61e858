// A candidate in the making: the one place where changes are combined and overlaps are settled.
#pragma once

#include <span>
#include <vector>

#include "passes/edit/change.h"

namespace clshrink::passes {

// A token that a candidate removes, or leaves without a use.
struct TouchedToken {
  Index token;
  Risk risk;
};

enum class CleanUp : bool { no, yes };

class Draft {
 public:
  // Both must outlive the draft, as must each change that is added.
  Draft(const Kernel& kernel, const std::vector<RemovableWhenUnused>& removable);

  // Adds the change, and with CleanUp::yes removes what it leaves dead.
  // False, with nothing added, if it collides with an earlier change or touches code that the user wants kept.
  bool add(const Change& change, CleanUp clean_up);

  struct Mark {
    std::size_t edits = 0, owners = 0, counts = 0, pins = 0, losses = 0;
    long gain = 0;
  };
  Mark mark() const;
  void undo(const Mark& mark);

  std::span<const TouchedToken> losses_since(const Mark& mark) const;
  long gain() const { return gain_; }  // in tokens; an estimate

  Kernel apply() const;

 private:
  bool add_all(const std::vector<Edit>& edits, Risk risk);
  bool add(const Edit& edit, Risk risk);
  bool is_swallowed(const Edit& edit) const;
  bool can_remove(Span span) const;
  void count_pieces(const Edit& edit);
  void remove(Index token, Risk risk);
  void count_uses(Index token, int step);
  void remove_dead_code(std::size_t first_count);
  Span removed_with(Index token) const;

  const Kernel& kernel_;
  const std::vector<RemovableWhenUnused>& dependents_;
  std::vector<Index> first_dependent_, dependent_list_;  // for each token, the dependents that it keeps alive

  std::vector<const Edit*> edits_;
  std::vector<Index> owner_;  // for each token, the widest edit that removes it
  std::vector<int> live_uses_;
  std::vector<Index> pinned_;
  std::vector<TouchedToken> losses_;
  long gain_ = 0;

  // What undo() takes back.
  std::vector<std::pair<Index, Index>> old_owners_;
  std::vector<std::pair<Index, int>> count_steps_;
  std::vector<Index> pins_;
};

// The kernel after the edits, which may nest but not cross. An edit inside another has no effect.
Kernel apply_edits(const Kernel& kernel, std::vector<const Edit*> edits);

}  // namespace clshrink::passes
