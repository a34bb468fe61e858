// Questions to a driver. One that it cannot answer gives an empty value.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <string>
#include <vector>

#include "oracle/worker/protocol/launch_mistake.h"

namespace clshrink::worker {

// `get` is one of the clGet...Info calls, and `question` its arguments up to the size. It gives 0 for success.
template <typename T, typename Get, typename... Question>
std::vector<T> query_list(Get get, Question... question) {
  std::size_t bytes = 0;
  if (get(question..., 0, nullptr, &bytes) != 0) return {};
  std::vector<T> values(bytes / sizeof(T));
  if (values.empty() || get(question..., bytes, values.data(), nullptr) != 0) return {};
  return values;
}

template <typename Get, typename... Question>
std::string query_text(Get get, Question... question) {
  std::vector<char> text = query_list<char>(get, question...);
  text.push_back('\0');
  return text.data();
}

template <typename T, typename Get, typename... Question>
T query_value(Get get, Question... question) {
  T value{};
  return get(question..., sizeof value, &value, nullptr) == 0 ? value : T{};
}

// `of_device` is clGetDeviceInfo, and `of_kernel` clGetKernelWorkGroupInfo.
WorkGroupLimits query_limits(auto of_device, auto of_kernel, cl_device_id device, cl_kernel kernel) {
  return {query_value<std::size_t>(of_device, device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
          query_value<std::size_t>(of_kernel, kernel, device, CL_KERNEL_WORK_GROUP_SIZE),
          query_list<std::size_t>(of_device, device, CL_DEVICE_MAX_WORK_ITEM_SIZES),
          query_list<std::size_t>(of_kernel, kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)};
}

}  // namespace clshrink::worker
