// Questions to a driver. One that it cannot answer gives an empty value.
#pragma once

#include <string>
#include <vector>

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

}  // namespace clshrink::worker
