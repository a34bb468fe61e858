#include "reducer/engine/blow_up/measure/runaway.h"

#include <cmath>
#include <ranges>
#include <utility>

#include "reducer/engine/blow_up/measure/likeness.h"
#include "reducer/engine/blow_up/measure/tuning.h"

namespace clshrink {

namespace {

bool is_trouble(Resource resource, const Cost& cost, const Cost& empty) {
  const double base = amount_of(resource, empty);
  return amount_of(resource, cost) - base > std::max(amount_of(resource, tuned::least_trouble), base);
}

}  // namespace

// Most of a large text is a library's, of which little is used. So the cost grows more slowly than the size.
Cost usual_cost(std::size_t bytes, const Cost& empty) {
  const double size = std::sqrt(static_cast<double>(bytes) / (1 << 20));
  // A slower machine, or a command with several architectures, shows in the empty kernel too.
  const double slowness = std::max(1.0, empty.cpu_time / tuned::usual_empty_time);
  const auto &base = tuned::usual_for_any_file, &growth = tuned::usual_for_a_megabyte;
  return {{empty.memory.count + base.memory.count + (growth.memory * size).count},
          empty.cpu_time + slowness * (base.cpu_time + size * growth.cpu_time)};
}

bool is_far_beyond_usual(const Cost& cost, std::size_t bytes, const Cost& empty) {
  const auto is_beyond = [&](Resource resource) {
    const double base = amount_of(resource, empty);
    return amount_of(resource, cost) - base >
           tuned::far_beyond * (amount_of(resource, usual_cost(bytes, empty)) - base);
  };
  return is_beyond(Resource::time) || is_beyond(Resource::memory);
}

bool can_locate_memory(const oracle::Verdict& verdict) {
  const oracle::Profile& profile = verdict.profile;
  // A launcher beside the compiler has next to none of the samples.
  std::size_t end = profile.samples.size(), most = profile.architectures.empty() ? end : 0;
  for (const std::size_t first : profile.architectures | std::views::keys | std::views::reverse)
    if (first < end) most = std::max(most, std::exchange(end, first) - first);
  return static_cast<double>(most) >= tuned::share_under_frame * static_cast<double>(profile.samples.size());
}

std::optional<Runaway> find_runaway(const oracle::Verdict& watched, const Cost& empty) {
  const auto excess_of = [&](Resource resource) {
    return amount_of(resource, watched.cost) - amount_of(resource, empty);
  };
  const auto hurt_by = [&](Resource resource) {
    return is_trouble(resource, watched.cost, empty)
               ? excess_of(resource) / amount_of(resource, {Bytes{1 << 30}, tuned::time_like_a_gigabyte})
               : 0;
  };
  constexpr double highest_limit = 0.75;  // of the excess
  const bool is_large = highest_limit * excess_of(Resource::memory) > amount_of(Resource::memory, tuned::chosen_limit);
  const bool is_memory_worse =
      hurt_by(Resource::memory) > (can_locate_memory(watched) ? 1 : tuned::far_beyond) * hurt_by(Resource::time) &&
      (is_large || hurt_by(Resource::time) == 0);
  const Resource resource = is_memory_worse ? Resource::memory : Resource::time;
  if (hurt_by(resource) == 0) return std::nullopt;

  // A build is stopped at a limit on memory, so that limit must lie in the pass that takes the most.
  const oracle::Footprint whole = footprint_of(watched, resource, empty);
  const double step = resource == Resource::memory ? 10 << 20 : 1, highest = highest_limit * excess_of(resource);
  for (double excess = amount_of(resource, tuned::chosen_limit);; excess *= 2) {
    const double limit = step * std::floor((amount_of(resource, empty) + std::min(excess, highest)) / step);
    const Runaway runaway{resource, {Bytes{1} * limit, Seconds(limit)}};
    if (resource == Resource::time || excess >= highest ||
        likeness(whole, cut_off(watched, resource, runaway.limits)) >= tuned::min_likeness)
      return runaway;
  }
}

}  // namespace clshrink
