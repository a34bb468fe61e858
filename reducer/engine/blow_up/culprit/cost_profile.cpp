#include "reducer/engine/blow_up/culprit/cost_profile.h"

#include <algorithm>

#include "reducer/engine/blow_up/culprit/tuning.h"
#include "reducer/engine/blow_up/measure/tuning.h"

namespace clshrink {
namespace {

double excess_of(Resource resource, const Cost& cost, const Cost& base) {
  return amount_of(resource, cost) - amount_of(resource, base);
}

// A compiler that gives up by itself may do so before it has spent anything, so then any build that ends is a cure.
std::vector<Resource> scarce_resources(const oracle::Verdict& input, const Cost& base) {
  if (input.outcome != oracle::Outcome::builds && !input.over_limit) return {};
  const auto is_troubled = [&](Resource resource) {
    return excess_of(resource, input.cost, base) > amount_of(resource, tuned::least_trouble);
  };
  const auto hurt_by = [&](Resource resource) {
    return std::pair(is_troubled(resource), excess_of(resource, input.cost, base) /
                                                amount_of(resource, {Bytes{1 << 30}, tuned::time_like_a_gigabyte}));
  };
  const bool is_memory =
      input.over_limit ? input.outcome == oracle::Outcome::memory : hurt_by(Resource::memory) > hurt_by(Resource::time);
  const Resource worse = is_memory ? Resource::memory : Resource::time,
                 other = is_memory ? Resource::time : Resource::memory;
  return is_troubled(other) ? std::vector{worse, other} : std::vector{worse};
}

double share_of(Resource resource, const Cost& cost, const Cost& input, const Cost& base) {
  return excess_of(resource, cost, base) / std::max(excess_of(resource, input, base), 1e-3);
}

}  // namespace

// Large headers may take most of the memory of a build whose trouble is its time, so only the worse resource counts.
bool CostProfile::is_outside_kernels() const {
  if (!floor || floor->was_rejected) return false;
  const std::vector<Resource> resources = scarce_resources(input, empty);
  return floor->was_stopped ||
         (!resources.empty() && share_of(resources.front(), floor->cost, input.cost, empty) > tuned::slow_share);
}

Cost CostProfile::base() const { return floor && !floor->was_rejected && !is_outside_kernels() ? floor->cost : empty; }

std::vector<Resource> CostProfile::scarce() const { return scarce_resources(input, base()); }

double CostProfile::share_left(const Cost& cost) const {
  double share = 0;
  for (const Resource resource : scarce()) share = std::max(share, share_of(resource, cost, input.cost, base()));
  return share;
}

Limits CostProfile::limits_at(double share, Limits most, std::optional<Resource> also) const {
  std::vector<Resource> resources = scarce();
  if (also) resources.push_back(*also);
  for (const Resource resource : resources) {
    const double limit = amount_of(resource, base()) + share * std::max(excess_of(resource, input.cost, base()), 0.0);
    if (resource == Resource::memory) most.memory = Bytes{1} * limit;
    if (resource == Resource::time) most.time = Seconds(limit);
  }
  return most;
}

}  // namespace clshrink
