#pragma once

#include "passes/ast/program.h"

namespace clshrink::passes {

Span result_type(const Program& program, const clang::FunctionDecl* function);

// Without the object of a method, which Clang counts among the arguments of an operator.
llvm::ArrayRef<const clang::Expr*> arguments_of(const clang::CallExpr* call);

// The definitions that it may call, and itself.
std::vector<const clang::FunctionDecl*> reached_from(const Program& program, const clang::FunctionDecl* function);

// These take a definition.
std::vector<const clang::ReturnStmt*> returns_of(const Program& program, const clang::FunctionDecl* function);
const clang::Stmt* last_statement(const clang::FunctionDecl* function);  // null for an empty body

// template void f<int>();  For a function, the tree has no node of it.
std::vector<Span> explicit_instantiations(const Program& program);

// `this`, or a member that is named without it.
bool uses_object(const clang::Stmt* node);

}  // namespace clshrink::passes
