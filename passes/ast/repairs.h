// Rewrites that many passes need, each with the repairs that keep the kernel valid.
#pragma once

#include "passes/ast/program.h"
#include "passes/ast/rewrite.h"

namespace clshrink::passes {

// Leaves ';' where the grammar needs a statement. Also takes an expression whose value is unused.
Rewrite remove_statement(const Program& program, const clang::Stmt* statement);

// What is needed once `statement` is gone: jumps into it go, and variables that it first set get a value.
Rewrite repair_after(const Program& program, const clang::Stmt* statement);

// Removes a local variable's declaration, or a parameter from every declaration and call. Its uses are left.
Rewrite remove_variable(const Program& program, const clang::VarDecl* variable);

// Puts a parameter first in every declaration, and a constant in every call.
Rewrite add_parameter(const Program& program, const clang::FunctionDecl* function, clang::QualType type,
                      const std::string& name);

// Turns a local variable into a parameter, whose value the optimiser cannot know.
Rewrite make_parameter(const Program& program, const clang::VarDecl* local);

// With the comma after it, or else the one before it.
Rewrite remove_element(const Tokens& tokens, Span element);

// Removes the call, or puts a constant in its place.
Rewrite remove_call(const Program& program, const clang::CallExpr* call);

// Removes every declaration of the function.
Rewrite remove_function(const Program& program, const clang::FunctionDecl* function);

// A copy of `inner` that can stand where `place` does.
Insertions copy_for(const Program& program, const clang::Expr* place, const clang::Expr* inner);

// The tokens that declare a variable or field. One of several in a declaration is only its own declarator.
Span declarator_span(const Program& program, const clang::DeclaratorDecl* declared);

// The function that a parameter or local variable belongs to; null for any other.
const clang::FunctionDecl* owner_of(const clang::VarDecl* variable);

}  // namespace clshrink::passes
