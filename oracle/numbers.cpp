#include "oracle/numbers.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "oracle/base/to_re2.h"

namespace clshrink::oracle {
namespace {

template <class Number>
std::vector<Number> column_of(const std::string& bytes, const Argument& argument, const Field& field) {
  std::vector<Number> numbers;
  for (std::size_t at = field.offset; at + sizeof(Number) <= bytes.size(); at += argument.element_size)
    std::memcpy(&numbers.emplace_back(), bytes.data() + at, sizeof(Number));
  return numbers;
}

// The median, since a few huge markers such as FLT_MAX must not excuse every error.
template <class Number>
double usual_size(std::vector<Number> numbers) {
  std::erase_if(numbers, [](Number number) { return !std::isnormal(number); });
  for (Number& number : numbers) number = std::abs(number);
  if (numbers.empty()) return 0;
  const auto middle = numbers.begin() + std::ssize(numbers) / 2;
  std::ranges::nth_element(numbers, middle);
  return *middle;
}

float half_value(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  const float size = exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                                    : std::ldexp(fraction + (exponent > 0 ? 1024.0F : 0), std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

// A device may flush numbers below `smallest` to zero.
template <class Number>
std::vector<std::size_t> wrong_among(const std::vector<Number>& expected, const std::vector<Number>& actual,
                                     double tolerance, double smallest = std::numeric_limits<Number>::min()) {
  double usual = 0;
  if constexpr (std::is_floating_point_v<Number>) usual = usual_size(expected);
  const auto agree = [&](Number one, Number other) {
    if constexpr (std::is_floating_point_v<Number>) {
      if (!std::isfinite(one) || !std::isfinite(other)) return one == other || (std::isnan(one) && std::isnan(other));
      return std::abs(one - other) <= tolerance * std::max<double>(std::abs(one), usual) + smallest;
    }
    return one == other;
  };
  std::vector<std::size_t> wrong;
  for (std::size_t at = 0; at < std::min(expected.size(), actual.size()); ++at) {
    if (!agree(expected[at], actual[at])) wrong.push_back(at);
  }
  return wrong;
}

std::vector<std::size_t> wrong_halves(const auto& expected, const auto& actual, double tolerance) {
  constexpr double four_ulps = 0x1p-8, smallest = 0x1p-14;
  std::vector<float> right, found;
  for (const auto bits : expected) right.push_back(half_value(static_cast<std::uint16_t>(bits)));
  for (const auto bits : actual) found.push_back(half_value(static_cast<std::uint16_t>(bits)));
  return wrong_among(right, found, std::max(tolerance, four_ulps), smallest);
}

}  // namespace

// One operation may be off by 16 ulp, or by 8,192 where precision is relaxed, and errors add up along a chain.
double allowed_error(std::string_view source, std::string_view options) {
  static const RE2 relaxed(R"(\b(native|half)_\w+\s*\(|-cl-(fast-relaxed-math|unsafe-math-optimizations))",
                           RE2::Latin1);
  static const RE2 single_precision(R"(\b(float|half)\d*\b|\d\.?\d*f\b|single-precision-constant)", RE2::Latin1);
  const auto has = [&](const RE2& pattern) {
    return RE2::PartialMatch(to_re2(source), pattern) || RE2::PartialMatch(to_re2(options), pattern);
  };
  const double ulp =
      has(single_precision) ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  return has(relaxed) ? 8192 * 8 * ulp : 16 * 64 * ulp;
}

std::optional<Mismatch> compare_buffers(const LaunchData& launch, const std::vector<std::string>& expected,
                                        const std::vector<std::string>& actual, double tolerance) {
  std::optional<Mismatch> first;
  std::uint64_t count = 0;
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    const Argument& argument = launch.arguments[index];
    if (expected.at(index) == actual.at(index)) continue;
    for (const Field& field : argument.fields) {
      with_scalar_type(field.type, [&]<class Number>(Number) {
        const auto right = column_of<Number>(expected[index], argument, field);
        const auto found = column_of<Number>(actual[index], argument, field);
        const std::vector<std::size_t> wrong =
            field.type == "half" ? wrong_halves(right, found, tolerance) : wrong_among(right, found, tolerance);
        count += wrong.size();
        if (first || wrong.empty()) return;
        const std::size_t at = wrong.front();
        first = {index,
                 at * argument.element_size + field.offset,
                 field.type,
                 fmt::format("{}[{}]{}", argument.name, at, field.name),
                 fmt::format("{}", +right[at]),
                 fmt::format("{}", +found[at])};
      });
    }
  }
  if (first) first->count = count;
  return first;
}

std::string to_string(const Mismatch& mismatch) {
  return fmt::format("{} is {}, and should be {}{}", mismatch.element, mismatch.actual, mismatch.expected,
                     mismatch.count > 1 ? fmt::format(" (1 of {} wrong numbers)", mismatch.count) : "");
}

}  // namespace clshrink::oracle
