// The driver below the layer, and questions to it. A question that it cannot answer gives an empty value.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <map>
#include <string>
#include <vector>

namespace clshrink::oracle::capture {

inline cl_icd_dispatch driver{};

// `get` is one of the clGet...Info calls, and `question` its arguments up to the size.
template <typename T, typename Get, typename... Question>
std::vector<T> ask_list(Get get, Question... question) {
  size_t bytes = 0;
  if (get(question..., 0, nullptr, &bytes) != CL_SUCCESS) return {};
  std::vector<T> values(bytes / sizeof(T));
  if (values.empty() || get(question..., bytes, values.data(), nullptr) != CL_SUCCESS) return {};
  return values;
}

template <typename Get, typename... Question>
std::string ask_text(Get get, Question... question) {
  std::vector<char> text = ask_list<char>(get, question...);
  text.push_back('\0');
  return text.data();
}

template <typename T, typename Get, typename... Question>
T ask_value(Get get, Question... question) {
  T value{};
  return get(question..., sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}

using Facts = std::map<std::string, std::string>;
Facts facts_of(cl_device_id device);
Facts facts_of(cl_platform_id platform);

}  // namespace clshrink::oracle::capture
