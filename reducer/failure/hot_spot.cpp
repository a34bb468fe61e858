#include "reducer/failure/hot_spot.h"

#include <algorithm>
#include <functional>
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

// Which allocation or copy touches new pages differs with the size, and says nothing about the compiler.
bool is_in_system_library(const std::string& frame) {
  return frame.starts_with("libc.so") || frame.starts_with("libstdc++") || frame.starts_with('?');
}

bool is_at(const Profile::Frame& frame, const std::string& name) {
  return frame.place == name || frame.function == name;
}

// One frame may be a dispatcher that all passes share. The outer frames may differ, as when a compiler tries again.
bool is_under(const HotSpot& spot, const Profile& profile, const Profile::Sample& sample) {
  constexpr std::size_t frames_compared = 4;
  const auto inner = std::span(spot.stack).first(std::min(spot.stack.size(), frames_compared));
  const auto is_same = [&](std::size_t frame, const std::string& name) { return is_at(profile.frames[frame], name); };
  return !std::ranges::search(sample.stack, inner, is_same).empty();
}

HotCost cost_beyond(const HotSpot& spot, const Profile& profile, double floor) {
  const std::vector<double> charges = charges_beyond(profile, spot.resource, floor);
  HotCost cost;
  Seconds now{};
  for (std::size_t at = 0; at < charges.size(); ++at) {
    now += profile.samples[at].cpu_time;
    if (charges[at] > 0 && is_under(spot, profile, profile.samples[at])) cost = {cost.amount + charges[at], now};
  }
  return cost;
}

double share_of_last(double part, const HotSpot& spot, const Profile& profile) {
  const std::vector<double> charges = charges_beyond(profile, spot.resource, 0);
  const double used = std::reduce(charges.begin(), charges.end());
  return used > 0 ? cost_beyond(spot, profile, used * (1 - part)).amount / (used * part) : 0;
}

struct ChargedStack {
  std::vector<std::size_t> frames;  // innermost first
  double charge = 0;
};
using ChargedStacks = std::vector<ChargedStack>;

double sum_of(const ChargedStacks& stacks) {
  return std::transform_reduce(stacks.begin(), stacks.end(), 0.0, std::plus(), std::mem_fn(&ChargedStack::charge));
}

// The deepest prefix with that much charge. Each step is one call, or failing that all the calls of one function.
std::vector<std::string> deepest_prefix(const Profile& profile, ChargedStacks stacks, double min_charge) {
  const auto next = [&](std::string Profile::Frame::* name) {
    std::map<std::string, double> totals;
    for (const auto& [frames, charge] : stacks) {
      if (!frames.empty() && (totals[profile.frames[frames.back()].*name] += charge) >= min_charge)
        return profile.frames[frames.back()].*name;
    }
    return std::string();
  };
  for (std::vector<std::string> prefix;;) {
    std::string name = next(&Profile::Frame::place);
    if (name.empty()) name = next(&Profile::Frame::function);
    if (name.empty()) return prefix;
    std::erase_if(stacks, [&](const ChargedStack& stack) {
      return stack.frames.empty() || !is_at(profile.frames[stack.frames.back()], name);
    });
    for (ChargedStack& stack : stacks) stack.frames.pop_back();
    prefix.insert(prefix.begin(), name);
  }
}

// The innermost call that has that much charge and leads to many functions, with the charge of each.
struct Dispatch {
  std::size_t frame = 0;
  std::map<std::string, double> callees;
};

std::optional<Dispatch> find_pass_manager(const Profile& profile, const ChargedStacks& stacks, double min_charge) {
  constexpr std::size_t many = 4;
  struct Call {
    std::map<std::string, double> callees;
    double charge = 0, frames_inside = 0;  // the latter is weighted by charge
  };
  std::map<std::size_t, Call> calls;
  for (const auto& [frames, charge] : stacks) {
    std::set<std::size_t> seen;  // of a recursion, the innermost call counts
    for (std::size_t at = 1; at < frames.size(); ++at) {
      if (!seen.insert(frames[at]).second) continue;
      Call& call = calls[frames[at]];
      call.callees[profile.frames[frames[at - 1]].function] += charge;
      call.charge += charge;
      call.frames_inside += charge * static_cast<double>(at);
    }
  }
  std::erase_if(calls,
                [&](const auto& call) { return call.second.callees.size() < many || call.second.charge < min_charge; });
  const auto innermost = std::ranges::min_element(
      calls, {}, [](const auto& call) { return call.second.frames_inside / call.second.charge; });
  return innermost == calls.end() ? std::nullopt : std::optional(Dispatch{innermost->first, innermost->second.callees});
}

// Any slow pass lies under a pass manager, so that is no hot spot. These are the stacks of its slowest pass, which may
// run many times, all with the outer frames of its last run.
ChargedStacks of_slowest_pass(const Profile& profile, const ChargedStacks& stacks, double most) {
  std::optional<Dispatch> manager = find_pass_manager(profile, stacks, most);
  // One that leaves too little for any other place will do.
  if (!manager) manager = find_pass_manager(profile, stacks, sum_of(stacks) - most);
  if (!manager) return stacks;
  const std::string pass =
      std::ranges::max_element(manager->callees, {}, [](const auto& callee) { return callee.second; })->first;
  ChargedStacks of_pass;
  std::vector<std::size_t> outer;
  for (const auto& [frames, charge] : stacks) {
    const auto call = frames.empty() ? frames.end() : std::find(frames.begin() + 1, frames.end(), manager->frame);
    if (call == frames.end() || profile.frames[call[-1]].function != pass) continue;
    of_pass.push_back({{frames.begin(), call}, charge});
    outer.assign(call, frames.end());
  }
  for (ChargedStack& stack : of_pass) stack.frames.insert(stack.frames.end(), outer.begin(), outer.end());
  return of_pass;
}

}  // namespace

HotSpot find_hot_spot(const oracle::Verdict& verdict, Resource resource, const Cost& empty) {
  const Profile& profile = verdict.profile;
  const double base = amount_of(resource, empty), excess = amount_of(resource, verdict.cost) - base;
  ChargedStacks stacks;
  for (const double charge : charges_beyond(profile, resource, base + excess / 2))
    stacks.push_back({profile.samples[stacks.size()].stack, charge});
  if (sum_of(stacks) < min_measurable(resource)) return {resource};
  // Memory grows in few places, and time is spent in many. A lower share gives a deeper spot, which a small kernel may
  // never reach. A higher one gives a spot so wide that any hog is in it.
  constexpr double nearly_all = 0.9, most_of_the_time = 0.6;
  const double most = (resource == Resource::memory ? nearly_all : most_of_the_time) * sum_of(stacks);
  if (resource == Resource::time) stacks = of_slowest_pass(profile, stacks, most);

  std::vector<std::string> stack = deepest_prefix(profile, stacks, std::min(most, nearly_all * sum_of(stacks)));
  stack.erase(stack.begin(), std::ranges::find_if_not(stack, is_in_system_library));
  // Our own frames differ between builds of clshrink, and mean nothing to a vendor.
  const auto is_ours = [](const std::string& frame) { return frame.starts_with("clshrink-worker"); };
  stack.erase(std::ranges::find_if(stack, is_ours), stack.end());
  return {resource, stack};
}

HotCost cost_in(const HotSpot& spot, const Profile& profile) { return cost_beyond(spot, profile, 0); }

double whole_share(const HotSpot& spot, const Profile& profile) { return share_of_last(1, spot, profile); }

double final_share(const HotSpot& spot, const Profile& profile) {
  if (spot.resource == Resource::memory) return share_of_last(0.125, spot, profile);
  return std::max(share_of_last(0.5, spot, profile), whole_share(spot, profile));
}

}  // namespace clshrink
