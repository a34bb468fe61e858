// What the user's code passes to functions.
#pragma once

#include <optional>

#include "passes/ast/program.h"

namespace clshrink::passes {

// Of a private array. It is 1 for a variable, and 0 for none.
struct Length {
  std::uint64_t value = 0;
  Span spelling;  // the user's own, if it has one

  bool operator<(const Length& other) const { return value < other.value; }
};

class Arguments {
 public:
  explicit Arguments(const Program& program);

  // Its value in the first call, if every call gives it a constant. Loops may depend on that.
  std::optional<std::int64_t> constant_for(const clang::ParmVarDecl* parameter) const;
  // Of the longest array that a pointer may point into.
  Length length_for(const clang::ParmVarDecl* parameter, int depth = 0) const;

 private:
  Span spelling_of_length(const clang::Expr* array) const;
  bool is_private(const clang::Expr* pointer) const;
  std::vector<const clang::Expr*> given_for(const clang::ParmVarDecl* parameter) const;

  const Program& program_;
  const clang::ASTContext& tree_;
  llvm::DenseMap<const clang::FunctionDecl*, std::vector<const clang::CallExpr*>> calls_;
};

}  // namespace clshrink::passes
