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

}  // namespace clshrink::passes
