// Where in a kernel's text the estimate of its code lies.
#pragma once

#include "passes/profile/estimate.h"

namespace clshrink::passes {

// The kernel functions and the variables, the largest first.
std::vector<std::size_t> roots_of(const CodeMap& map);
double size_of(const CodeMap& map);

// For each part, how often the compiler gets it.
std::vector<double> copies_of(const CodeMap& map);

// For each token, roughly how many instructions depend on it once calls are inlined and loops unrolled.
std::vector<float> estimate_work(const Program& program);

}  // namespace clshrink::passes
