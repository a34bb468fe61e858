#pragma once

#include "passes/ast/program.h"

namespace clshrink::passes {

// What an optimiser drops: code that a constant condition cuts off, and code that no store, call or result depends on.
// An estimate, which ignores the order of statements.
std::vector<Span> optimised_away(const Program& program);

}  // namespace clshrink::passes
