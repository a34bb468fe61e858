// Launches that the standard forbids, whatever the compiler does. The worker and the capture layer both name them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace clshrink::worker {

// From CL_INVALID_KERNEL_ARGS to CL_INVALID_GLOBAL_OFFSET, and CL_INVALID_GLOBAL_WORK_SIZE.
constexpr bool is_launch_mistake(int status) { return (status <= -52 && status >= -56) || status == -63; }

inline constexpr std::string_view for_this_kernel = " for this kernel";

struct WorkGroupLimits {
  std::size_t of_device = 0, of_kernel = 0;
  std::vector<std::size_t> by_dimension;
  std::vector<std::size_t> required;  // by reqd_work_group_size; zeros if the kernel has none
};

// Empty if the sizes show no mistake.
inline std::string size_mistake(const std::vector<std::size_t>& global, const std::vector<std::size_t>& local,
                                const WorkGroupLimits& limits) {
  using std::to_string;
  std::size_t items = 1;
  for (const std::size_t size : local) items *= size;
  const std::string too_large = "a work-group of " + to_string(items) + " work-items is over the device's limit of ";
  if (limits.of_device != 0 && items > limits.of_device) return too_large + to_string(limits.of_device);
  for (std::size_t at = 0; at < std::min(local.size(), global.size()); ++at) {
    const std::string size = "the local size " + to_string(local[at]) + " of dimension " + to_string(at);
    if (at < limits.by_dimension.size() && local[at] > limits.by_dimension[at])
      return size + " is over the device's limit of " + to_string(limits.by_dimension[at]);
    if (at < limits.required.size() && limits.required[at] != 0 && local[at] != limits.required[at])
      return size + " is not the " + to_string(limits.required[at]) + " that the kernel requires";
    if (local[at] == 0 || global[at] % local[at] != 0)
      return size + " does not divide the global size " + to_string(global[at]);
  }
  if (limits.of_kernel == 0 || items <= limits.of_kernel) return "";
  return too_large + to_string(limits.of_kernel) + std::string(for_this_kernel);
}

}  // namespace clshrink::worker
