// What makes a kernel expensive to compile. Memory and time failures depend on it.
#pragma once

#include "passes/ast/program.h"

namespace clshrink::passes {

// For each token, roughly how many instructions it stands for once calls are inlined and loops unrolled.
std::vector<float> estimate_work(const Program& program);

}  // namespace clshrink::passes
