// The large steps of a blow-up's reduction, which the estimate proposes and builds judge.
#pragma once

#include "reducer/engine/blow_up/meter.h"

namespace clshrink {

// A function with more cannot be cut in a few minutes, and one of those that it calls will do.
constexpr std::size_t max_tokens_of_a_start = 2500;

// Parts of a kernel, each with a count, at about that many instructions. They come in the order in which to try them.
std::vector<Scaled> starts_in(const Scaled& scaled, double instructions, const Meter& meter, Reduction& reduction);

}  // namespace clshrink
