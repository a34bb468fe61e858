#include "reducer/result/growth_law.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace clshrink {

std::optional<double> exponent_of(const GrowthLaw& law) {
  std::vector<GrowthLaw::Row> rows = law.rows;
  std::erase_if(rows, [](const GrowthLaw::Row& row) { return row.failed || row.in_hot_spot <= 0; });
  if (rows.size() < 2) return std::nullopt;
  const GrowthLaw::Row &low = rows.end()[-2], &high = rows.back();
  return std::log(high.in_hot_spot / low.in_hot_spot) /
         std::log(static_cast<double>(high.copies) / static_cast<double>(low.copies));
}

std::string in_words(const GrowthLaw& law, Resource resource) {
  const std::optional<double> exponent = exponent_of(law);
  if (!exponent) return "";
  return fmt::format("Doubling the size takes {:.1f} times the {} in the hot spot: it grows as size^{:.1f}.",
                     std::exp2(*exponent), resource == Resource::memory ? "memory" : "time", *exponent);
}

std::vector<std::string> table_of(const GrowthLaw& law, Resource resource) {
  constexpr const char* columns = "{:<8}{:>10}{:>13}{:>13}  {}";
  constexpr double longest_bar = 30;
  double largest = 1e-9;
  for (const GrowthLaw::Row& row : law.rows) largest = std::max(largest, row.in_hot_spot);
  std::vector<std::string> lines{fmt::format("{:<8}{:>10}{:>13}{:>13}", law.knob, "memory", "time", "in hot spot")};
  for (const GrowthLaw::Row& row : law.rows) {
    const std::string bar(static_cast<std::size_t>(std::ceil(longest_bar * row.in_hot_spot / largest)), '#');
    lines.push_back(fmt::format(columns, row.setting, to_string(row.cost.memory), to_string(row.cost.cpu_time),
                                to_string(resource, row.in_hot_spot), bar + (row.failed ? "> stopped" : "")));
  }
  return lines;
}

}  // namespace clshrink
