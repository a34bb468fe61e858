// Measures the starts of a kernel, with as few builds as it takes to find one that is better than that kernel.
#pragma once

#include <set>

#include "reducer/engine/blow_up/state.h"

namespace clshrink {

class StartChooser {
 public:
  StartChooser(Meter& meter, Reduction& reduction) : meter_(meter), reduction_(reduction) {}

  // The starts that were measured before stay in the choice.
  void look_in(const DescentState& kernel, bool has_stalled);
  // The best that has not been given yet. Nothing if none promises more than that kernel, or if time is short.
  std::optional<DescentState> next(const std::function<bool()>& is_short_of_time);

 private:
  void measure_more();
  void learn_size_from(const Measured& start);
  void tell_of_rejection(const Measured& start);
  Seconds longest_effort() const;
  bool is_worth_enlarging(const DescentState& start) const;
  void enlarge_best();

  Meter& meter_;
  Reduction& reduction_;
  DescentState from_;
  std::vector<Scaled> unmeasured_;
  std::vector<DescentState> measured_;
  std::set<std::uint64_t> tried_;
  bool is_dead_end_ = false;  // `from_` is long and can be cut no further, so any shorter start is worth a try
  bool has_told_of_rejection_ = false;
};

}  // namespace clshrink
