#pragma once

#include "passes/ast/program.h"

namespace clshrink::passes {

// Whether some part of a local variable is read that no write can have set. Clang follows only whole scalars and
// vectors, not arrays, structs or local memory. This ignores order and conditions, and trusts whatever gets a pointer.
bool has_unset_read(const Program& program, const clang::VarDecl* local);

}  // namespace clshrink::passes
