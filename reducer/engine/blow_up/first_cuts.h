// The first step of a blow-up's reduction: to the part of the input that has its cost, with nothing repeated.
#pragma once

#include "reducer/engine/blow_up/meter.h"

namespace clshrink {

// Parts of the input that may have its cost, in the order in which to try them. Each is made when it is called for, and
// is nothing if it cannot be had.
std::vector<std::function<std::optional<Scaled>()>> likely_culprits(const Scaled& input, const Meter& meter,
                                                                    Reduction& reduction);

}  // namespace clshrink
