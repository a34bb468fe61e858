// What makes a kernel expensive to compile. Memory and time failures depend on it.
#pragma once

#include "passes/change.h"
#include "passes/syntax/program.h"

namespace clshrink::passes {

// For each token, roughly how many instructions it stands for once calls are inlined and loops unrolled.
std::vector<float> estimate_work(const Program& program);

// Sets Change::may_enlarge on those that edit an array's size, or what bounds a loop with a constant count.
void mark_enlarging(const Program& program, std::vector<Change>& changes);

struct ArraySize {
  Span brackets;
  std::uint64_t elements;
};
std::vector<ArraySize> array_sizes(const Program& program);

// The literals that are such a size or bound, so that a lower value means less.
std::vector<Index> counts_in(const Program& program);

}  // namespace clshrink::passes
