// The tuned numbers of a blow-up's reduction. docs/blow-ups.md has the method.
#pragma once

#include "oracle/base/units.h"

namespace clshrink::tuned {

// The likeness at which a build shows the input's blow-up. Two builds of one kernel have 0.8 to 0.9, and unrelated
// kernels 0.2 to 0.55.
constexpr double min_likeness = 0.6;
// What the search aims for. Higher: larger results. Lower: more full-size builds that miss.
constexpr double wanted_likeness = 0.69;
// What a kernel needs to be saved, so that another sample of it still has min_likeness.
constexpr double likeness_to_save = 0.655;
// What a likeness may lose by chance. Higher: the search drifts. Lower: good cuts are refused.
constexpr double noise = 0.03;

// A build's memory is located only if it is this many times an empty kernel's. It is less than any limit may be.
constexpr double least_growth = 1.15;
// The last part of a build's memory that is compared, since the passes before it fill the rest.
constexpr double last_part_of_memory = 1.0 / 3;
// A call that leads to this many functions is a pass manager.
constexpr std::size_t passes_of_a_manager = 4;
// A pass's frame is the deepest with this share of the pass's cost. Lower: small kernels never reach that frame.
constexpr double share_under_frame = 0.9;

// --blow-up takes a build for slow, or for large, from this much more than an empty kernel's cost.
constexpr Cost least_trouble{{300 << 20}, Seconds(3)};
// What healthy files cost beyond an empty kernel, where that takes `usual_empty_time`. docs/triage.md has the files.
constexpr Cost usual_for_any_file{{100 << 20}, Seconds(2)}, usual_for_a_megabyte{{230 << 20}, Seconds(4.5)};
constexpr Seconds usual_empty_time(0.5);
// triage takes a build for a blow-up from this many times that. Lower: it shrinks healthy files on a busy machine.
constexpr double far_beyond = 3;
// For a build that is both slow and large, this time hurts as much as 1 GB. Memory ends a build, and is the same on
// every machine.
constexpr Seconds time_like_a_gigabyte(40);
// The limit that --blow-up sets, above an empty kernel's cost: plainly too much for a few lines, and quick to reach.
constexpr Cost chosen_limit{{450 << 20}, Seconds(10)};

// The time that the search's builds should take. Less is lost in the noise, and more makes for fewer candidates.
constexpr Seconds small_build(1.8);
// A build may cost this many times more than it should, or less.
constexpr double range = 2.2;
// A cost is taken to grow as this power of the code, until two sizes tell better.
constexpr double usual_exponent = 1.4;
// The likeness that a build of twice the time is taken to gain, until two sizes tell better.
constexpr double usual_gain_of_doubling = 0.09;
// The likeness that half the tokens, or builds of half the time, are worth in a start.
constexpr double worth_of_halving = 0.07;
// Likeness counts only up to this much above what is needed. Higher: the first cuts are refused for small losses.
constexpr double spare_likeness = 0.1;
// The share of the tokens that is worth a slow build.
constexpr double least_gain = 0.1;
constexpr bool is_gain(std::size_t before, std::size_t after) {
  return static_cast<double>(after) < (1 - least_gain) * static_cast<double>(before);
}
// How many sizes, functions or returns to an earlier kernel are tried before the next best thing.
constexpr std::size_t tries = 4;
// With a budget, the cutting ends this many full-size builds early: for its check, a second try and the law.
constexpr double builds_in_reserve = 2.7;
// The search ends when this many builds have gained under least_gain. A short kernel gets half of them.
constexpr std::size_t patience = 24, short_kernel = 200;
// How far past the limit the result is aimed, so that it also fails on a slightly faster machine.
constexpr double headroom = 1.15;

}  // namespace clshrink::tuned
