// A function's code in the place of a call.
#pragma once

#include "passes/ast/program.h"
#include "passes/ast/rewrite.h"

namespace clshrink::passes {

// The function itself stays.
Rewrite inline_call(const Program& program, const clang::FunctionDecl* function, const clang::CallExpr* call);

}  // namespace clshrink::passes
