// The large steps of a blow-up's reduction, which the estimate proposes and builds judge.
#pragma once

#include "reducer/engine/blow_up/meter.h"

namespace clshrink {

// Parts of the input that may have its cost, in the order in which to try them. Each is made when it is called for, and
// is nothing if it cannot be had.
std::vector<std::function<std::optional<Scaled>()>> likely_culprits(const Scaled& input, const Meter& meter,
                                                                    Reduction& reduction);

// Parts of a kernel, each with a count, at about that many instructions. They come in the order in which to try them.
std::vector<Scaled> starts_in(const Scaled& scaled, double instructions, const Meter& meter, Reduction& reduction);

}  // namespace clshrink
