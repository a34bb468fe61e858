#include "reducer/failure/hot_spot.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace clshrink {
namespace {

using oracle::Profile;

// For each sample, the part of its charge that lies beyond `floor`.
std::vector<double> charges_beyond(const Profile& profile, Resource resource, double floor) {
  std::vector<double> charges;
  double used = 0;
  for (const Profile::Sample& sample : profile.samples) {
    const double charge = amount_of(resource, {sample.growth, sample.cpu_time});
    used += charge;
    charges.push_back(std::clamp(used - floor, 0.0, charge));
  }
  return charges;
}

double sum_of(const std::vector<double>& charges) { return std::reduce(charges.begin(), charges.end()); }

// Which allocation or copy touches new pages differs with the size, and says nothing about the compiler.
bool is_in_system_library(const std::string& frame) {
  return frame.starts_with("libc.so") || frame.starts_with("libstdc++") || frame.starts_with('?');
}

bool is_at(const Profile::Frame& frame, const std::string& name) {
  return frame.place == name || frame.function == name;
}

// The frames that the hot spot was calling, innermost first. Nothing if the sample lies elsewhere.
// One frame may be a dispatcher that all passes share. The outer frames may differ, as when a compiler tries again.
std::optional<std::span<const std::size_t>> frames_below(const HotSpot& spot, const Profile& profile,
                                                         const Profile::Sample& sample) {
  constexpr std::size_t frames_compared = 4;
  const auto inner = std::span(spot.stack).first(std::min(spot.stack.size(), frames_compared));
  const auto is_same = [&](std::size_t frame, const std::string& name) { return is_at(profile.frames[frame], name); };
  const auto found = std::ranges::search(sample.stack, inner, is_same);
  if (found.empty()) return std::nullopt;
  return std::span(sample.stack.begin(), found.begin());
}

struct Breakdown {
  HotCost all;
  std::map<std::string, double> under;      // each function, with all that it calls
  std::map<std::string, double> by_callee;  // as HotSpot::callees
};

Breakdown break_down(const HotSpot& spot, const Profile& profile, double floor) {
  const std::vector<double> charges = charges_beyond(profile, spot.resource, floor);
  Breakdown cost;
  Seconds now{};
  for (std::size_t at = 0; at < charges.size(); ++at) {
    now += profile.samples[at].cpu_time;
    const auto below = charges[at] > 0 ? frames_below(spot, profile, profile.samples[at]) : std::nullopt;
    if (!below) continue;
    cost.all = {cost.all.amount + charges[at], now};
    std::set<std::string> functions;
    std::string callee;
    for (const std::size_t frame : *below) {
      const std::string& function = profile.frames[frame].function;
      if (functions.insert(function).second) cost.under[function] += charges[at];
      if (callee.empty() && spot.callees.contains(function)) callee = function;
    }
    cost.by_callee[callee] += charges[at];
  }
  return cost;
}

// Where time is spread over many passes, the hot spot is the loop that runs them, and any slow pass lies under it. So
// each callee counts for at most twice the share that it has in the input.
HotCost cost_beyond(const HotSpot& spot, const Profile& profile, double floor) {
  auto [cost, under, by_callee] = break_down(spot, profile, floor);
  if (spot.callees.empty()) return cost;
  const double all = std::exchange(cost.amount, 0);
  for (const auto& [callee, share] : spot.callees) cost.amount += std::min(by_callee[callee], 2 * share * all);
  return cost;
}

}  // namespace

HotSpot hot_spot_at(Resource resource, std::vector<std::string> stack, const Profile& input) {
  constexpr double min_share = 0.08;
  HotSpot spot{resource, std::move(stack)};
  // Which callee happens to take new memory changes with the size.
  if (resource == Resource::memory) return spot;
  const double half = sum_of(charges_beyond(input, resource, 0)) / 2;
  const Breakdown whole = break_down(spot, input, half);
  for (const auto& [function, amount] : whole.under) {
    if (amount >= min_share * whole.all.amount && !is_in_system_library(function)) spot.callees[function] = 0;
  }
  for (const auto& [callee, amount] : break_down(spot, input, half).by_callee)
    spot.callees[callee] = amount / whole.all.amount;
  return spot;
}

HotSpot find_hot_spot(const oracle::Verdict& verdict, Resource resource, const Cost& empty) {
  const Profile& profile = verdict.profile;
  const double base = amount_of(resource, empty), excess = amount_of(resource, verdict.cost) - base;
  std::vector<double> charges = charges_beyond(profile, resource, base + excess / 2);
  HotSpot spot{resource};
  if (sum_of(charges) < min_measurable(resource)) return spot;
  // Memory grows in few places, and time is spent in many. A lower share gives a deeper spot, which a small kernel may
  // never reach. A higher one gives a spot so wide that any hog is in it.
  const double min_charge = (resource == Resource::memory ? 0.9 : 0.6) * sum_of(charges);

  for (std::size_t depth = 0;; ++depth) {
    const auto frame_of = [&](std::size_t sample) {
      const auto& stack = profile.samples[sample].stack;
      return depth < stack.size() ? &profile.frames[stack[stack.size() - 1 - depth]] : nullptr;
    };
    const auto hottest = [&](std::string Profile::Frame::* name) {
      std::map<std::string, double> totals;
      for (std::size_t sample = 0; sample < charges.size(); ++sample) {
        if (const auto* frame = frame_of(sample); frame && (totals[frame->*name] += charges[sample]) >= min_charge)
          return frame->*name;
      }
      return std::string();
    };
    // One call, or failing that all the calls of one function.
    std::string name = hottest(&Profile::Frame::place);
    if (name.empty()) name = hottest(&Profile::Frame::function);
    if (name.empty()) break;
    for (std::size_t sample = 0; sample < charges.size(); ++sample) {
      if (frame_of(sample) == nullptr || !is_at(*frame_of(sample), name)) charges[sample] = 0;
    }
    spot.stack.insert(spot.stack.begin(), name);
  }
  spot.stack.erase(spot.stack.begin(), std::ranges::find_if_not(spot.stack, is_in_system_library));
  // Our own frames differ between builds of clshrink, and mean nothing to a vendor.
  const auto is_ours = [](const std::string& frame) { return frame.starts_with("clshrink-worker"); };
  spot.stack.erase(std::ranges::find_if(spot.stack, is_ours), spot.stack.end());
  return spot;
}

HotCost cost_in(const HotSpot& spot, const Profile& profile) { return cost_beyond(spot, profile, 0); }

double final_share(const HotSpot& spot, const Profile& profile) {
  const double used = sum_of(charges_beyond(profile, spot.resource, 0));
  const double last = used * (spot.resource == Resource::memory ? 0.125 : 0.5);
  return last > 0 ? cost_beyond(spot, profile, used - last).amount / last : 0;
}

}  // namespace clshrink
