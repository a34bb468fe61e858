#include "reducer/blow_up/regrowth.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "reducer/blow_up/repetition.h"

namespace clshrink {
namespace {

// The result must also cross the limit on a machine where builds cost a little less. Memory varies less than time, and
// each copy too many slows the passes before the hot spot.
double headroom_for(Resource resource) { return resource == Resource::memory ? 1.05 : 1.15; }

// The power law through two measurements, for what they used beyond an empty kernel.
struct PowerLaw {
  PowerLaw(Resource resource, const Cost& empty, const Measurement& low, const Measurement& high)
      : base(amount_of(resource, empty)), excess(std::max(amount_of(resource, high.verdict.cost) - base, 1e-3)) {
    const double growth = excess / std::max(amount_of(resource, low.verdict.cost) - base, 1e-3);
    const double scale = static_cast<double>(high.copies) / static_cast<double>(low.copies);
    exponent = std::max(std::log(growth) / std::log(scale), 0.1);
  }

  // Scales are relative to the higher measurement.
  double at(double scale) const { return base + excess * std::pow(scale, exponent); }
  double scale_for(double amount) const { return std::pow(std::max(amount - base, 0.0) / excess, 1 / exponent); }

  double base, excess, exponent;
};

// Small sizes are cheap, so they are added until the table has enough complete builds.
GrowthLaw law_of(Scaled scaled, const std::vector<Measurement>& taken, const BlowUp& blow_up) {
  GrowthLaw law{knob_for(scaled.kernel), setting_for(scaled, 1)};
  const auto add = [&](const Measurement& row) {
    law.rows.push_back({row.copies, setting_for(scaled, row.copies), row.verdict.cost, row.hot.amount,
                        row.verdict.outcome != oracle::Outcome::builds});
  };
  std::ranges::for_each(taken, add);
  constexpr std::size_t min_rows = 5;
  std::vector<long> sizes = sizes_below(taken.front().copies);
  sizes.resize(std::min(sizes.size(), min_rows - std::min(min_rows, taken.size())));
  const auto build_at = [&](std::size_t at) {
    scaled.copies = sizes[at];
    return ScaledBuild{scaled, blow_up.baseline.limits, true};
  };
  for (std::size_t at = 0, guessed = 0; at < sizes.size(); guessed = std::max(guessed, ++at))
    add(blow_up.build(build_at(at),
                      [&] { return ++guessed < sizes.size() ? std::optional(build_at(guessed)) : std::nullopt; }));
  std::ranges::sort(law.rows, {}, &GrowthLaw::Row::copies);
  return law;
}

// Upwards, to a number that few macros add up to.
long rounded(double copies) {
  const long step = sizes_below(std::max(2L, std::lround(copies / 4))).front();
  return step * std::lround(std::ceil(copies / static_cast<double>(step)));
}

// The compiler has declined to unroll the loop, or folds the copies into one. At `shown_at` copies it did neither.
bool has_stopped_growing(const std::vector<Measurement>& taken, long shown_at, const BlowUp& blow_up) {
  const Measurement& last = taken.back();
  if (last.copies >= shown_at && last.hot.amount < min_measurable(blow_up.resource()) / 4) return true;
  return taken.size() > 1 && (taken.size() > 2 || last.hot.amount < taken.front().hot.amount) &&
         PowerLaw(blow_up.resource(), blow_up.baseline.empty_cost, taken.end()[-2], last).exponent < 0.25;
}

// After builds that all stayed under the limit. Nothing if the failure is out of reach.
std::optional<double> next_size(const std::vector<Measurement>& taken, const BlowUp& blow_up, Seconds max_time) {
  const auto last = static_cast<double>(taken.back().copies);
  if (taken.size() == 1) return 2 * last;
  const auto law = [&](Resource of) {
    return PowerLaw(of, blow_up.baseline.empty_cost, taken.end()[-2], taken.back());
  };
  const Resource resource = blow_up.resource();
  const double limit = amount_of(resource, blow_up.baseline.failure->verdict().cost);
  const double needed = law(resource).scale_for(headroom_for(resource) * limit);
  // Give up before the slow builds. Two small sizes predict too little, and a far prediction gets the benefit of the
  // doubt, since exponents of memory tend to rise.
  const Seconds too_slow = std::clamp(needed / 2, 1.0, 3.0) * max_time;
  if (resource == Resource::memory && taken.size() > 2 && law(Resource::time).at(needed) > too_slow.count())
    return std::nullopt;
  // One step of up to three saves a build that would fall just short. Where the end is far, steps are longer.
  return last * (needed <= 3 ? std::max(needed, 1.15) : needed > 12 ? 4 : 2);
}

// A share of the time can be luck, or come only after the user's own limit.
bool fails_again(const Scaled& scaled, const BlowUp& blow_up) {
  return blow_up.resource() == Resource::memory ||
         blow_up.baseline.failure->is_shown_by(blow_up.build({scaled, blow_up.baseline.limits, true}, {}).verdict);
}

struct Growth {
  std::optional<Regrown> regrown;
  bool needs_another_form = false;
};

// The unit has shown the hot spot at that many copies.
Growth grow_unit(Scaled scaled, const BlowUp& blow_up) {
  const long shown_at = std::exchange(scaled.copies, sizes_below(scaled.copies + 1).front());
  constexpr int max_builds = 12, max_overshoots = 3;
  const Failure& failure = *blow_up.baseline.failure;
  Limits limits = blow_up.baseline.with_margin;
  // A result that takes much longer than the original to use the memory is mostly another problem.
  if (blow_up.resource() == Resource::memory)
    limits.time = std::min(blow_up.baseline.users_time_limit, std::max(5 * blow_up.original().time, Seconds(90)));

  std::vector<Measurement> taken;  // under the limit
  std::optional<std::pair<Scaled, Measurement>> best;
  const auto share_of = [&](const Measurement& row) { return final_share(failure.hot_spot(), row.verdict.profile); };
  double too_large = 0;
  for (int builds = 0, overshoots = 0; builds < max_builds && overshoots < max_overshoots; ++builds) {
    const Measurement row = blow_up.build({scaled, limits, true}, {});
    if (row.verdict.outcome == oracle::Outcome::builds) {
      taken.push_back(row);
      if (too_large == 0 && has_stopped_growing(taken, shown_at, blow_up)) return {.needs_another_form = true};
      scaled.other_sizes.push_back(row.copies);
    } else if (failure.verdict().signature.matches(row.verdict.signature)) {
      if (failure.is_shown_by(row.verdict) && (!best || share_of(row) > share_of(best->second)) &&
          fails_again(scaled, blow_up))
        best = {scaled, row};
      if (best && (blow_up.resource() == Resource::time || share_of(best->second) > 0.8)) break;
      ++overshoots;
      // Another part of the compiler was at work at the limit. If that comes after the hot spot, more copies help.
      if (blow_up.resource() == Resource::time && too_large == 0 &&
          row.hot.rate() > 0.35 * failure.verdict().hot_share) {
        const double scale = headroom_for(Resource::time) * limits.time / row.hot.time;
        scaled.copies = rounded(static_cast<double>(row.copies) * std::clamp(scale, 1.5, 8.0));
        continue;
      }
      too_large = static_cast<double>(row.copies);
    } else {
      break;
    }
    const double small = taken.empty() ? too_large / 4 : static_cast<double>(taken.back().copies);
    const std::optional<double> next =
        too_large > 0 ? std::sqrt(small * too_large) : next_size(taken, blow_up, limits.time);
    if (!next || rounded(*next) == too_large || rounded(*next) == small) break;
    scaled.copies = rounded(*next);
  }
  if (!best) return {};
  taken.resize(best->first.other_sizes.size());
  taken.push_back(best->second);
  return {Regrown{best->first, best->second.verdict, law_of(best->first, taken, blow_up)}};
}

}  // namespace

std::optional<Regrown> grow_back(const std::vector<Scaled>& units, const BlowUp& blow_up) {
  constexpr int max_units = 4;
  // Macros stay expanded where an option keeps the input's loops and calls as they are. The hot spot shows that this is
  // the same failure, so a unit that is cured is looked for only where builds are quick.
  const bool is_quick = blow_up.baseline.failure->verdict().cost.cpu_time < Seconds(4);
  bool has_found_uncured = false;
  double min_tokens = 0;
  int tried = 0;
  for (auto unit = units.rbegin(); unit != units.rend() && tried < max_units; ++unit) {
    const auto tokens = static_cast<double>(unit->kernel.tokens.size());
    if (tokens < min_tokens || !unit->unit.statements.valid()) continue;
    ++tried;
    for (const Scaled::Form form : {Scaled::Form::loop, Scaled::Form::macros_of_loops, Scaled::Form::macros}) {
      const Scaled scaled = in_form(*unit, form);
      if (scaled.copies == 0 || (has_found_uncured && form == Scaled::Form::macros)) continue;
      auto [regrown, needs_another_form] = grow_unit(scaled, blow_up);
      if (needs_another_form) continue;
      if (regrown) regrown->is_cured = blow_up.is_cured(regrown->scaled);
      if (regrown && (regrown->is_cured || !is_quick)) return regrown;
      has_found_uncured |= regrown.has_value();
      break;
    }
    // A unit that is only a little larger would fail alike, and after several misses the fault lies further back.
    // Halfway to the first unit is far enough, so that some are always left to try.
    min_tokens = std::min(tokens * (tried == 1 ? 1.5 : tried + 2),
                          std::sqrt(tokens * static_cast<double>(units.front().kernel.tokens.size())));
  }
  return std::nullopt;
}

}  // namespace clshrink
