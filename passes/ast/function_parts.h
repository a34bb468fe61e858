#pragma once

#include "passes/ast/program.h"

namespace clshrink::passes {

Span result_type(const Program& program, const clang::FunctionDecl* function);

// These take a definition.
std::vector<const clang::ReturnStmt*> returns_of(const Program& program, const clang::FunctionDecl* function);
const clang::Stmt* last_statement(const clang::FunctionDecl* function);  // null for an empty body

}  // namespace clshrink::passes
