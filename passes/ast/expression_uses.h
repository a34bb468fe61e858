// How an expression's value is used, and what could stand in its place.
#pragma once

#include <optional>
#include <string>

#include "passes/ast/program.h"

namespace clshrink::passes {

// The type as tokens, without qualifiers: "global float4 *". Empty if it has no simple spelling.
std::string spell(clang::QualType type);

// A constant that fits in the expression's place. Empty if there is none, as for a pointer.
std::string constant_for(const Program& program, const clang::Expr* place);
std::string constant_of(clang::QualType type);

// Whether a value of `type` could stand in the expression's place. A guess: the parse filter has the last word.
bool fits(const Program& program, const clang::Expr* place, clang::QualType type);

bool same_type(clang::QualType left, clang::QualType right);
bool is_number(clang::QualType type);  // a scalar or a vector
bool can_be_kernel_parameter(clang::QualType type);

bool is_constant(const Program& program, const clang::Expr* expression);
std::optional<std::int64_t> integer_value(const Program& program, const clang::Expr* expression);

// Whether nothing uses its value.
bool is_discarded(const Program& program, const clang::Expr* expression);

// Whether it, or an element of it, is assigned to or has its address taken.
bool is_assigned(const Program& program, const clang::Expr* expression);

// The assignment or increment that writes to the expression or to an element of it, if its own value is unused.
const clang::Expr* write_to(const Program& program, const clang::Expr* expression);

// Whether it calls a function or assigns.
bool has_effects(const Program& program, const clang::Stmt* node);

// Whether `inner` needs parentheses to stand where `place` does.
bool needs_parentheses(const Program& program, const clang::Expr* place, const clang::Expr* inner);

// The nearest node around the expression that is not a pair of parentheses.
const clang::Stmt* user_of(const Program& program, const clang::Expr* expression);

// The a of a[i], a.f, a->f, a.xy or *a; null for any other node.
const clang::Expr* base_of(const clang::Stmt* node);

// The 2 of a[2], the 0 of *a, or the number of the field in a.f. Nothing if the part varies, or overlaps others.
std::optional<std::int64_t> part_number(const Program& program, const clang::Expr* access);

}  // namespace clshrink::passes
