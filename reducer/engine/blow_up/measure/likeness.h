// Whether two builds spend their cost in the same parts of the compiler.
#pragma once

#include "oracle/verdict.h"

namespace clshrink {

// The 64 KB of the compiler's code that the sample lies in. Empty if its stack has only the system's libraries.
std::string region_of(const oracle::Profile& profile, const oracle::Profile::Sample& sample);

// Of the input's build. It is empty if the samples are too few to tell that build from another.
oracle::Footprint footprint_of(const oracle::Verdict& input, Resource resource, const Cost& empty);

// The share of their cost that the input and this build have in common: 1 for the same, 0 for none. If the footprint
// has both time and memory, this is the lower share.
double likeness(const oracle::Footprint& input, const oracle::Verdict& other);

// What that compares, such as "time" or "last third of the memory".
std::string compared_part_of(const oracle::Footprint& input);

// The same for the time of any two builds, however short.
double likeness_in_time(const oracle::Verdict& one, const oracle::Verdict& other, const Cost& empty);

// For a build that is far below the limit: its likeness, and the cost that this was measured on. If the input was
// stopped at a limit, the later passes are unknown, and so the most alike beginning of the build counts.
struct SmallLikeness {
  double likeness = 0;
  Cost cost;        // beyond an empty kernel's
  double pace = 0;  // for memory: the bytes in the input's passes, for each second until they have been taken
};
// The likeness is what the samples of `full_time` would show.
SmallLikeness small_likeness(const oracle::Footprint& input, const oracle::Verdict& other, Seconds full_time = {});

// The stack of the pass with the most cost, innermost first, and its share of the cost.
struct HotSpot {
  std::vector<std::string> stack;
  double share = 0;
};
HotSpot find_hot_spot(const oracle::Verdict& verdict, Resource resource, const Cost& empty);

}  // namespace clshrink
