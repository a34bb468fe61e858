// The tuned numbers of the search for a culprit. docs/profile.md has the method.
#pragma once

#include <cstddef>

#include "oracle/base/units.h"

namespace clshrink::tuned {

// How long the input's build is watched. Longer: later answers. Shorter: a cure must be cheaper to be seen as one.
constexpr Seconds first_look(30);

// A changed input that keeps more than this share of the cost is still slow, and its build is stopped there.
constexpr double slow_share = 0.5;
// One that keeps less than this is cheap, so no better cure is sought.
constexpr double cheap_share = 0.2;

// The suspects that are cured one at a time, before several are cured together. Each miss is a slow build.
constexpr std::size_t lone_suspects = 3;

// In instructions. Lower: tiny functions with many calls come before the large function that calls them.
constexpr double size_of_a_call = 10;
// Past the culprit, a path goes on into a node with this share of the code around it.
constexpr double share_on_the_path = 0.4;

}  // namespace clshrink::tuned
