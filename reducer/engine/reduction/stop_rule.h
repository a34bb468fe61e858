// When to end the search for a memory or time failure. Near a limit, each build is slow and few cuts are left.
#pragma once

#include <algorithm>
#include <vector>

#include "oracle/base/units.h"

namespace clshrink {

class StopRule {
 public:
  // Effort is counted in builds as slow as the input's. Quicker builds than this are hardly worth saving.
  explicit StopRule(const Cost& input = {}) : unit_(std::max(input.cpu_time, Seconds(2.5))) {}

  void add_build(const Cost& cost) { effort_ += cost.cpu_time / unit_; }
  void add_size(std::size_t tokens) { sizes_.emplace_back(effort_, static_cast<double>(tokens)); }

  // True once the latest builds have gained next to nothing.
  bool has_ended() const {
    constexpr double window = 25;
    constexpr double min_gain = 0.03;
    if (effort_ < 2 * window || sizes_.empty()) return false;
    const auto earlier = std::ranges::lower_bound(sizes_, std::pair(sizes_.back().first - window, 0.0));
    return sizes_.back().second > (1 - min_gain) * earlier->second;
  }

 private:
  Seconds unit_;
  double effort_ = 0;
  std::vector<std::pair<double, double>> sizes_;  // the effort so far, and the tokens left
};

}  // namespace clshrink
