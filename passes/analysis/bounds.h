// The sizes of arrays and the bounds of loops. Any hog would pass for a memory or time failure, so none may rise.
#pragma once

#include "passes/ast/program.h"
#include "passes/edit/change.h"

namespace clshrink::passes {

// The N of a loop's "i < N", if it is a constant.
const clang::Expr* constant_bound(const Program& program, const clang::Stmt* node);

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
