// What the builds so far say about which tokens the failure needs.
#pragma once

#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "passes/edit/draft.h"
#include "reducer/engine/search/tuning.h"

namespace clshrink {

// Among these tokens, the failure needs one that does not survive a change of the given risk.
struct Constraint {
  std::vector<passes::TouchedToken> losses;
  double trust = 1;
};

// The kernel's functions that a compiler's message seems to speak of, in groups: the failure probably needs one of
// each. A function that the message names is a group of its own. Those that only resemble one of its words, as
// atomic_cmpxchg does AtomicCmpSwap, are one group.
std::vector<std::set<std::string>> hinted_names(const passes::Kernel& kernel, const std::string& message);

class Evidence {
 public:
  // The compiler's words may name a function, or an operation much like a built-in of the kernel.
  Evidence(const passes::Kernel& kernel, const std::string& hints, const Tuning& tuning);

  // How a candidate with these losses went, for which the model had given this chance.
  void add(const passes::Kernel& kernel, std::span<const passes::TouchedToken> losses, double chance, bool is_success);

  // By token index in `kernel`.
  std::vector<Constraint> constraints_for(const passes::Kernel& kernel) const;
  // How many needed tokens are expected beyond the constraints.
  double unknown_needs() const { return unknown_needs_; }

 private:
  Tuning tuning_;
  std::vector<Constraint> misses_;  // by token id
  std::unordered_map<passes::Index, passes::Risk> cleared_;
  double unknown_needs_;
};

}  // namespace clshrink
