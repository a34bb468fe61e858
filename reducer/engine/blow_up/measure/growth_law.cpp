#include "reducer/engine/blow_up/measure/growth_law.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace clshrink {
namespace {

// Least squares on the logarithms of size and cost.
struct Fit {
  explicit Fit(const std::vector<std::pair<double, double>>& points) {
    const auto count = static_cast<double>(points.size());
    double spread = 0, covariance = 0, residuals = 0;
    for (const auto& [x, y] : points) mean_x += x / count, mean_y += y / count;
    for (const auto& [x, y] : points) spread += (x - mean_x) * (x - mean_x), covariance += (x - mean_x) * (y - mean_y);
    slope = covariance / spread;
    for (const auto& [x, y] : points) residuals += std::pow(y - at(x), 2);
    // Few builds can lie on a line by chance, but each varies by about a tenth.
    error = std::sqrt(std::max(residuals / std::max(count - 2, 1.0), 0.01) / spread);
  }
  double at(double x) const { return mean_y + slope * (x - mean_x); }

  double mean_x = 0, mean_y = 0, slope = 0, error = 0;
};

}  // namespace

std::optional<Exponent> exponent_of(const GrowthLaw& law) {
  const double noise = law.is_of_memory ? 8 << 20 : 0.3;
  std::vector<std::pair<double, double>> points;
  for (const GrowthLaw::Row& row : law.rows) {
    if (!row.failed && law.excess_of(row) >= noise)
      points.emplace_back(std::log(row.code > 0 ? row.code : static_cast<double>(row.copies)),
                          std::log(law.excess_of(row)));
  }
  // A steep pass hides behind the others at small sizes, and bends the line.
  for (; points.size() > 1; points.erase(points.begin())) {
    constexpr double max_error = 0.6;
    if (const Fit fit(points); 2 * fit.error <= max_error) return Exponent{fit.slope, 2 * fit.error};
  }
  return std::nullopt;
}

std::optional<Exponent> runaway_time_in(const GrowthLaw& law) {
  GrowthLaw of_time = law;
  of_time.is_of_memory = false;
  const std::optional<Exponent> memory = exponent_of(law), time = exponent_of(of_time);
  return time && time->is_runaway() && !(memory && memory->is_runaway()) ? time : std::nullopt;
}

std::string in_words(const GrowthLaw& law) {
  const std::optional<Exponent> exponent = exponent_of(law), time = runaway_time_in(law);
  if (!exponent && time)
    return fmt::format("The memory follows no law, but the time runs away: it grows as size^{:.1f}.", time->value);
  if (!exponent) return "Too few sizes stand above the noise to say how the cost grows.";
  const auto [value, error] = *exponent;
  const std::string meaning =
      exponent->is_runaway() ? "\nThe cost outgrows the code, so a pass of the compiler runs away."
      : time ? fmt::format("\nThe memory does not run away, but the time does: it grows as size^{:.1f}.", time->value)
      : exponent->is_sheer_size()
          ? "\nThe cost is in line with the amount of code after inlining and unrolling, so the cause is sheer size."
          : "";
  return fmt::format("Doubling the size{} takes {:.1f} times the {}: it grows as size^{:.1f} (+/- {:.1f}).{}",
                     law.rows.back().code > 0 ? " of the code" : "", std::exp2(value),
                     law.is_of_memory ? "memory" : "time", value, std::max(error, 0.1), meaning);
}

std::vector<std::string> table_of(const GrowthLaw& law) {
  constexpr const char* columns = "{:<8}{:>10}{:>13}";
  constexpr double longest_bar = 30;
  double largest = 1e-9;
  for (const GrowthLaw::Row& row : law.rows) largest = std::max(largest, law.excess_of(row));

  std::vector<std::string> lines{fmt::format(columns, law.knob, "memory", "time")};
  for (const GrowthLaw::Row& row : law.rows) {
    const std::string bar(
        static_cast<std::size_t>(std::max(1.0, std::ceil(longest_bar * law.excess_of(row) / largest))), '#');
    lines.push_back(fmt::format(columns, row.setting, to_string(row.cost.memory), to_string(row.cost.cpu_time)) + "  " +
                    bar + (row.failed ? "> stopped" : ""));
  }
  return lines;
}

}  // namespace clshrink
