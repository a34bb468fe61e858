// Keeps a large launch within its budget, by running a sample of its work-groups.
#pragma once

#include <algorithm>
#include <random>
#include <utility>

#include "oracle/oclgrind_plugin/oclgrind_headers.h"

namespace clshrink::oracle::plugin {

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

}  // namespace clshrink::oracle::plugin
