#include "reducer/failure/runaway.h"

#include <algorithm>
#include <cmath>

namespace clshrink {

std::optional<Runaway> find_runaway(const oracle::Verdict& watched, const Cost& empty) {
  constexpr double megabyte = 1 << 20;
  const auto excess_of = [&](Resource resource) {
    return amount_of(resource, watched.cost) - amount_of(resource, empty);
  };
  const bool is_memory = excess_of(Resource::memory) > std::max(300 * megabyte, amount_of(Resource::memory, empty));
  if (!is_memory && excess_of(Resource::time) < std::max(3.0, 3 * empty.cpu_time.count())) return std::nullopt;

  const Resource resource = is_memory ? Resource::memory : Resource::time;
  const HotSpot spot = find_hot_spot(watched, resource, empty);
  const double step = is_memory ? 10 * megabyte : 1, highest = 0.75 * excess_of(resource);
  const double enough = 0.6 * final_share(spot, watched.profile);
  // The first is plainly too much for a kernel of a few lines, and still quick to reach.
  for (double excess = is_memory ? 450 * megabyte : 10;; excess *= 2) {
    const double limit = step * std::floor((amount_of(resource, empty) + std::min(excess, highest)) / step);
    const Runaway runaway{resource, {Bytes{1} * limit, Seconds(limit)}};
    const oracle::Profile so_far = cut_off(watched, resource, runaway.limits).profile;
    if (excess >= highest || spot.stack.empty() || final_share(spot, so_far) > enough) return runaway;
  }
}

}  // namespace clshrink
