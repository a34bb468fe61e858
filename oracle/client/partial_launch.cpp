#include <algorithm>

#include "oracle/client/result_checker.h"

namespace clshrink::oracle {
namespace {

// From 0 to 1.
double place_among_writes(const Mismatch& number, const plugin::Observations& sample) {
  std::int64_t first = INT64_MAX, end = 0;
  for (const auto& [argument, offset, grain, marks] : sample.writes) {
    if (argument != number.argument) continue;
    first = std::min(first, offset);
    end = offset + static_cast<std::int64_t>(marks.size() / sizeof(plugin::Mark) * grain);
  }
  const double place = static_cast<double>(number.offset) - static_cast<double>(first);
  return first < end ? std::clamp(place / static_cast<double>(end - first), 0.0, 1.0) : 0;
}

}  // namespace

LaunchData with_first_groups(LaunchData launch, std::uint64_t groups) {
  const std::vector<std::uint64_t>& sizes = launch.local_size = launch.definite_local_size();
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const std::uint64_t along = std::max<std::uint64_t>(1, std::min(groups, launch.global_size[axis] / sizes[axis]));
    launch.global_size[axis] = along * sizes[axis];
    groups /= along;
  }
  return launch;
}

// A layer is all the groups that have one place along the last axis.
LaunchData with_groups_around(LaunchData launch, const Mismatch& number, const plugin::Observations& sample) {
  const std::vector<std::uint64_t>& sizes = launch.local_size = launch.definite_local_size();
  std::size_t axis = sizes.size() - 1;
  while (axis > 0 && launch.global_size[axis] <= sizes[axis]) --axis;
  const std::uint64_t layers = std::max<std::uint64_t>(1, launch.global_size[axis] / sizes[axis]);
  const std::uint64_t kept =
      std::min(layers, std::max<std::uint64_t>(3, layers * sample.groups_run / sample.groups / 4));
  const auto middle = static_cast<std::uint64_t>(place_among_writes(number, sample) * static_cast<double>(layers));
  launch.global_offset.resize(sizes.size());
  launch.global_offset[axis] += std::min(middle - std::min(middle, kept / 2), layers - kept) * sizes[axis];
  launch.global_size[axis] = kept * sizes[axis];
  return launch;
}

}  // namespace clshrink::oracle
