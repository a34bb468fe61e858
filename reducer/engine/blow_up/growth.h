// Grows a kernel until it shows the user's failure, and measures how its cost depends on its size.
#pragma once

#include "reducer/engine/blow_up/measure/growth_law.h"
#include "reducer/engine/blow_up/meter.h"

namespace clshrink {

// What a similar kernel has needed. Zero if that is not known.
struct FullSize {
  double instructions = 0;
  Seconds effort{};
  bool needs_programs = false;  // a higher count has not helped
};

// The build that can be saved, or else the last that was tried.
Measured grow_to_limit(const Measured& small, FullSize first_guess, Meter& meter, Reporter& reporter);

// Of lower settings of the knob, which are cheap; the largest first. Those among `known` are not built again.
std::vector<Measured> smaller_builds(const Measured& saved, Meter& meter, std::span<const Measured> known = {});
GrowthLaw law_of(const Measured& saved, std::span<const Measured> smaller, const Cost& empty, Resource resource);

}  // namespace clshrink
