#include "reducer/engine/blow_up/measure/likeness.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <ranges>
#include <span>

#include "reducer/engine/blow_up/measure/tuning.h"

namespace clshrink {
namespace {

using oracle::Profile;
using Shares = std::map<std::string, double>;
using Samples = std::span<const Profile::Sample>;

double charge_of(Resource resource, const Profile::Sample& sample) {
  return amount_of(resource, {sample.growth, sample.cpu_time});
}

double sum_of(Resource resource, Samples samples) {
  return std::transform_reduce(samples.begin(), samples.end(), 0.0, std::plus(), std::bind_front(charge_of, resource));
}

// Without the first samples, as far as their charges add up to less than `amount`.
Samples beyond(Resource resource, double amount, Samples samples) {
  const auto first = std::ranges::find_if(
      samples, [&](const Profile::Sample& sample) { return (amount -= charge_of(resource, sample)) < 0; });
  return {first, samples.end()};
}

// Without the compiler's start-up. Of a warm process, the profile has none.
Samples own_samples(Resource resource, const oracle::Verdict& verdict, const Cost& empty) {
  return beyond(resource, verdict.warm ? 0 : amount_of(resource, empty), verdict.profile.samples);
}

Samples last_of_memory(Samples samples) {
  return beyond(Resource::memory, (1 - tuned::last_part_of_memory) * sum_of(Resource::memory, samples), samples);
}

// Their cost belongs to whichever part of the compiler called them.
bool is_in_system_library(const std::string& frame) {
  // clang-format off
  static constexpr std::string_view libraries[] = {
      "libc.so", "libstdc++", "ld-linux", "?",
      "ntdll.", "kernel32.", "kernelbase.", "ucrtbase.", "msvcr", "msvcp", "vcruntime", "opencl.dll"};
  // clang-format on
  return std::ranges::any_of(
      libraries, [&](std::string_view name) { return strncasecmp(frame.c_str(), name.data(), name.size()) == 0; });
}

bool is_ours(const std::string& frame) { return frame.starts_with("clshrink-worker"); }

// The innermost frame of the sample that `known` names.
std::string known_frame_of(const Shares& known, const Profile& profile, const Profile::Sample& sample) {
  for (const std::size_t frame : sample.stack)
    for (const std::string& name : {profile.frames[frame].place, profile.frames[frame].function})
      if (known.contains(name)) return name;
  return "";
}

Shares shares_of(Resource resource, Samples samples, const auto& key_of) {
  const double total = sum_of(resource, samples);
  Shares shares;
  for (const Profile::Sample& sample : samples)
    if (const double charge = charge_of(resource, sample); charge > 0) shares[key_of(sample)] += charge / total;
  return shares;
}

double overlap(const Shares& one, const Shares& other) {
  double common = 0;
  for (const auto& [key, share] : one) common += other.contains(key) ? std::min(share, other.at(key)) : 0;
  return common;
}

double overlap_in(Resource resource, const oracle::Footprint& input, const Profile& profile, Samples samples) {
  if (resource == Resource::time)
    return overlap(input.time, shares_of(resource, samples, std::bind_front(region_of, std::cref(profile))));
  const auto key_of = [&](const Profile::Sample& sample) { return known_frame_of(input.memory, profile, sample); };
  return overlap(input.memory, shares_of(resource, samples, key_of));
}

std::array<std::vector<Profile::Sample>, 2> halves_of(Samples samples) {
  std::array<std::vector<Profile::Sample>, 2> halves;
  for (std::size_t at = 0; at < samples.size(); ++at) halves[at % 2].push_back(samples[at]);
  return halves;
}

// The overlap in time that so many `times` the samples should have. Few samples miss small regions by chance. That loss
// falls with the root of their number, so halving them shows how large it is.
double overlap_of_more(const oracle::Footprint& input, const Profile& profile, Samples samples, double times) {
  const auto overlap_of = [&](Samples some) { return overlap_in(Resource::time, input, profile, some); };
  const auto [even, odd] = halves_of(samples);
  const double all = overlap_of(samples),
               loss = (all - std::midpoint(overlap_of(even), overlap_of(odd))) / (std::numbers::sqrt2 - 1);
  return std::min(1.0, all + loss * (1 - 1 / std::sqrt(std::max(times, 1.0))));
}

// The samples of one pass, each with its frames from the innermost out to the pass's own function.
struct Pass {
  std::vector<std::pair<std::span<const std::size_t>, double>> stacks;
  std::span<const std::size_t> outer_frames;
  double charge = 0;
};

// A pass is a function that a pass manager calls, and a pass manager is a call that leads to many functions, so no
// symbols are needed. A sample belongs to its innermost pass. A back end in another library than the outermost manager
// is one pass, even if it has a manager of its own: its steps take turns at holding the same data.
std::map<std::string, Pass> passes_in(const Profile& profile, Resource resource, Samples samples) {
  std::map<std::size_t, std::set<std::string_view>> callees;
  for (const Profile::Sample& sample : profile.samples) {
    for (std::size_t at = 1; at < sample.stack.size(); ++at) {
      const std::string& callee = profile.frames[sample.stack[at - 1]].function;
      if (!is_in_system_library(callee)) callees[sample.stack[at]].insert(callee);
    }
  }
  std::map<std::string, Pass> passes;
  for (const Profile::Sample& sample : samples) {
    const double charge = charge_of(resource, sample);
    if (charge == 0 || sample.stack.empty()) continue;
    const auto is_manager = [&](std::size_t frame) { return callees[frame].size() >= tuned::passes_of_a_manager; };
    const auto library_of = [&](std::size_t frame) {
      return std::string_view(profile.frames[frame].place).substr(0, profile.frames[frame].place.find("+0x"));
    };
    const auto outermost = std::find_if(sample.stack.rbegin(), sample.stack.rend(), is_manager);
    const auto manager = std::find_if(sample.stack.begin() + 1, sample.stack.end(), [&](std::size_t frame) {
      return is_manager(frame) && library_of(frame) == library_of(*outermost);
    });
    // The caller of the back end's manager has a call for each step, so that goes too.
    const auto inner = std::find_if(std::make_reverse_iterator(manager), sample.stack.rend(), is_manager);
    const auto deepest = inner == sample.stack.rend() ? sample.stack.begin() : std::min(inner.base() + 1, manager - 1);
    Pass& pass = passes[profile.frames[manager[-1]].function];
    pass.stacks.emplace_back(std::span(deepest, manager), charge);
    pass.outer_frames = {manager, sample.stack.end()};
    pass.charge += charge;
  }
  return passes;
}

// Such as an allocator that is linked into the compiler. Any pass would spend its cost under those.
std::set<std::string> frames_of_other_passes(const Profile& profile, const std::string& pass) {
  std::set<std::string> names;
  for (const auto& [name, other] : passes_in(profile, Resource::time, profile.samples)) {
    if (name == pass) continue;
    for (const auto& [frames, charge] : other.stacks)
      for (const std::size_t frame : frames)
        names.insert({profile.frames[frame].place, profile.frames[frame].function});
  }
  return names;
}

// The deepest frames under which nearly all of the pass's cost lies, innermost first. Each is one call, or failing that
// all the calls of one function.
std::vector<std::string> common_frames(const Profile& profile, const std::string& pass_name, Pass pass) {
  const auto is_shared = [others = frames_of_other_passes(profile, pass_name)](const std::string& frame) {
    return is_in_system_library(frame) || others.contains(frame);
  };
  const auto next = [&](std::string Profile::Frame::* name) {
    Shares charges;
    for (const auto& [frames, charge] : pass.stacks)
      if (!frames.empty() &&
          (charges[profile.frames[frames.back()].*name] += charge) >= tuned::share_under_frame * pass.charge)
        return profile.frames[frames.back()].*name;
    return std::string();
  };
  for (std::vector<std::string> common;;) {
    std::string name = next(&Profile::Frame::place);
    if (name.empty()) name = next(&Profile::Frame::function);
    if (name.empty() && common.empty()) return {};
    if (name.empty()) return {std::find_if_not(common.begin(), common.end() - 1, std::cref(is_shared)), common.end()};
    std::erase_if(pass.stacks, [&](const auto& stack) {
      return stack.first.empty() ||
             (profile.frames[stack.first.back()].place != name && profile.frames[stack.first.back()].function != name);
    });
    for (auto& [frames, charge] : pass.stacks) frames = frames.first(frames.size() - 1);
    common.insert(common.begin(), name);
  }
}

}  // namespace

// "libigc.so.1+0x75c5e2 (name)"  ->  "libigc.so.1+0x750000"
std::string region_of(const Profile& profile, const Profile::Sample& sample) {
  for (const std::size_t frame : sample.stack) {
    const std::string& place = profile.frames[frame].place;
    if (is_in_system_library(place)) continue;
    const std::size_t digits = place.find("+0x") + 3, end = std::min(place.find(' ', digits), place.size());
    return place.substr(0, std::max(digits + 4, end) - 4) + "0000";
  }
  return "";
}

oracle::Footprint footprint_of(const oracle::Verdict& input, Resource resource, const Cost& empty) {
  const Profile& profile = input.profile;
  oracle::Footprint footprint{.start_up = empty};
  if (resource == Resource::time) {
    // The samples are enough if two halves of them are alike.
    const Samples samples = own_samples(resource, input, empty);
    const auto region = std::bind_front(region_of, std::cref(profile));
    const auto halves = halves_of(samples);
    if (overlap(shares_of(resource, halves[0], region), shares_of(resource, halves[1], region)) >=
            tuned::min_likeness &&
        sum_of(resource, samples) * std::pow(tuned::range, 1.5) >= tuned::small_build.count())
      footprint.time = shares_of(resource, samples, region);
    return footprint;
  }
  // A compiler may give up on one huge request, with no growth before it. Its samples then show only its start-up.
  if (input.cost.memory < empty.memory * tuned::least_growth) return footprint;
  const Samples samples = last_of_memory(own_samples(resource, input, empty));
  const double total = sum_of(resource, samples);
  for (const auto& [name, pass] : passes_in(profile, resource, samples)) {
    if (pass.charge < tuned::noise * total) continue;
    if (const std::vector<std::string> frames = common_frames(profile, name, pass); !frames.empty())
      footprint.memory[frames.front()] += pass.charge / total;
  }
  return footprint;
}

double likeness(const oracle::Footprint& input, const oracle::Verdict& other) {
  double least = 1;
  if (!input.time.empty()) {
    Samples samples = own_samples(Resource::time, other, input.start_up);
    if (input.stopped_after > Seconds()) {
      const Samples later = beyond(Resource::time, (input.stopped_after - input.start_up.cpu_time).count(), samples);
      samples = samples.first(samples.size() - later.size());
    }
    least = overlap_in(Resource::time, input, other.profile, samples);
  }
  if (input.memory.empty()) return least;
  return std::min(least, overlap_in(Resource::memory, input, other.profile,
                                    last_of_memory(own_samples(Resource::memory, other, input.start_up))));
}

std::string compared_part_of(const oracle::Footprint& input) {
  const std::string time = input.stopped_after > Seconds() ? "first " + to_string(input.stopped_after) : "time";
  if (input.memory.empty()) return time;
  return (input.time.empty() ? "" : time + " and of the ") + "last third of the memory";
}

double likeness_in_time(const oracle::Verdict& one, const oracle::Verdict& other, const Cost& empty) {
  const auto shares = [&](const oracle::Verdict& verdict) {
    return shares_of(Resource::time, own_samples(Resource::time, verdict, empty),
                     std::bind_front(region_of, std::cref(verdict.profile)));
  };
  return overlap(shares(one), shares(other));
}

SmallLikeness small_likeness(const oracle::Footprint& input, const oracle::Verdict& other, Seconds full_time) {
  constexpr std::size_t parts = 8;
  const Resource resource = input.memory.empty() ? Resource::time : Resource::memory;
  const Samples all = own_samples(Resource::time, other, input.start_up);
  const Samples charged = own_samples(resource, other, input.start_up);
  const Cost whole{Bytes{1} * sum_of(Resource::memory, own_samples(Resource::memory, other, input.start_up)),
                   Seconds(sum_of(Resource::time, all))};
  SmallLikeness best{0, whole};
  for (std::size_t part = input.overtime > Seconds() ? parts : parts / 4; part <= parts; ++part) {
    const Samples beginning = charged.first(charged.size() * part / parts);
    double alike = overlap_in(Resource::memory, input, other.profile, last_of_memory(beginning));
    if (!input.time.empty()) {
      const double in_time =
          overlap_of_more(input, other.profile, all.first(all.size() * part / parts), full_time / whole.cpu_time);
      alike = resource == Resource::memory ? std::min(alike, in_time) : in_time;
    }
    best.likeness = std::max(best.likeness, alike);
    // A later pass may take long, and the limit would have come before it.
    if (resource == Resource::memory) {
      const double bytes = overlap_in(resource, input, other.profile, beginning) * sum_of(resource, beginning);
      best.pace = std::max(best.pace, bytes / std::max(sum_of(Resource::time, all) -
                                                           sum_of(Resource::time, charged.subspan(beginning.size())),
                                                       0.01));
    }
  }
  return best;
}

HotSpot find_hot_spot(const oracle::Verdict& verdict, Resource resource, const Cost& empty) {
  const Samples own = own_samples(resource, verdict, empty);
  const auto passes = passes_in(verdict.profile, resource, resource == Resource::memory ? last_of_memory(own) : own);
  if (passes.empty()) return {};
  const auto& [name, pass] = *std::ranges::max_element(passes, {}, [](const auto& each) { return each.second.charge; });
  HotSpot spot{common_frames(verdict.profile, name, pass),
               passes_in(verdict.profile, resource, own).at(name).charge / sum_of(resource, own)};
  for (const std::size_t frame : pass.outer_frames) spot.stack.push_back(verdict.profile.frames[frame].place);
  // Our own frames differ between builds of clshrink, and mean nothing to a vendor.
  spot.stack.erase(std::ranges::find_if(spot.stack, is_ours), spot.stack.end());
  return spot;
}

}  // namespace clshrink
