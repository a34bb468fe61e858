// What makes a kernel expensive to compile. Memory and time failures depend on it.
#pragma once

#include "passes/ast/program.h"

namespace clshrink::passes {

// For "for (i = A; i < B; i += C)" and its like, with constants. Else 1.
std::int64_t trip_count(const Program& program, const clang::Stmt* node);

// How many instructions a node stands for, without its operands, and without the body of a function that it calls.
float instructions_of(const clang::Stmt* node);

// The functions that a compiler starts from: the kernel functions, or if there are none, those that nothing calls.
std::vector<const clang::FunctionDecl*> entry_points(const Program& program);

// For each token, roughly how many instructions it stands for once calls are inlined and loops unrolled.
std::vector<float> estimate_work(const Program& program);

// For each entry point, roughly how many instructions it has then, without what an optimiser drops.
std::vector<std::pair<const clang::FunctionDecl*, float>> estimate_kernels(const Program& program);

// Nested loops that may be unrolled, or the calls of a function that may be inlined.
struct Multiplier {
  std::uint64_t count = 1;  // of trips in all, or of calls
  std::vector<const clang::Stmt*> sites;
  const clang::FunctionDecl* callee = nullptr;
};
// Those on the heaviest path from the largest entry point inwards.
std::vector<Multiplier> heaviest_path(const Program& program);

}  // namespace clshrink::passes
