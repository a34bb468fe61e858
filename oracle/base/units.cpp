#include "oracle/base/units.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <cctype>
#include <cmath>
#include <map>
#include <optional>

#include "oracle/base/errors.h"
#include "oracle/base/to_re2.h"

namespace clshrink {
namespace {

constexpr double kilo = 1024, mega = kilo * kilo, giga = kilo * mega;

std::optional<double> parse_quantity(std::string_view text, const std::map<std::string, double>& units, double most) {
  static const RE2 form(R"(\s*(\d+\.?\d*|\.\d+)\s*([a-zA-Z]*)\s*)");
  double number = 0;
  std::string unit;
  if (!RE2::FullMatch(to_re2(text), form, &number, &unit)) return std::nullopt;
  for (char& letter : unit) letter = static_cast<char>(std::tolower(letter));
  const auto found = units.find(unit);
  if (found == units.end() || number <= 0 || number * found->second > most) return std::nullopt;
  return number * found->second;
}

}  // namespace

Bytes parse_bytes(std::string_view text) {
  std::map<std::string, double> units;
  for (const auto& [prefix, size] : {std::pair{"k", kilo}, {"m", mega}, {"g", giga}, {"t", kilo * giga}})
    for (const char* suffix : {"", "b", "ib"}) units[std::string(prefix) + suffix] = size;
  const auto count = parse_quantity(text, units, giga * mega);
  if (!count || *count < 1)
    throw BadInput(fmt::format("'{}' is not an amount of memory. Give a number and a unit, as in 800M or 1.5G.", text));
  return {static_cast<std::uint64_t>(*count)};
}

Seconds parse_seconds(std::string_view text) {
  constexpr double year = 365 * 24 * 3600;
  const auto seconds =
      parse_quantity(text, {{"ms", 0.001}, {"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}}, year);
  if (!seconds)
    throw BadInput(fmt::format("'{}' is not a time. Give a number and a unit, as in 250ms, 10s, 5m or 8h.", text));
  return Seconds(*seconds);
}

std::string to_string(Bytes bytes) {
  const auto count = static_cast<double>(bytes.count);
  if (count >= giga) return fmt::format("{:.1f} GB", count / giga);
  if (count >= mega) return fmt::format("{:.0f} MB", count / mega);
  if (count >= kilo) return fmt::format("{:.0f} kB", count / kilo);
  return fmt::format("{} B", bytes.count);
}

std::string to_string(Seconds time) {
  if (time.count() < 9.95) return fmt::format("{:.2g} s", std::round(time.count() * 1000) / 1000);
  const long seconds = std::lround(time.count());
  const auto two_units = [](long large, const char* large_unit, long small, const char* small_unit) {
    return fmt::format("{} {}", large, large_unit) + (small == 0 ? "" : fmt::format(" {} {}", small, small_unit));
  };
  if (seconds < 60) return fmt::format("{} s", seconds);
  if (seconds < 3600) return two_units(seconds / 60, "min", seconds % 60, "s");
  return two_units(seconds / 3600, "h", seconds / 60 % 60, "min");
}

}  // namespace clshrink
