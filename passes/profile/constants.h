// The integers that an optimiser knows at one point of a function, and the trips of loops that follow from them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "passes/ast/program.h"

namespace clshrink::passes {

class Constants {
 public:
  explicit Constants(const clang::ASTContext& tree) : tree_(&tree) {}

  void set(const clang::ValueDecl* variable, std::optional<std::int64_t> value) { values_[variable] = value; }
  std::optional<std::int64_t> value_of(const clang::Expr* expression, int depth = 0);

  // Nothing unless the trips are constant. The loop's counter is left at its middle value, so that an inner loop which
  // depends on it gets its average trips.
  std::optional<double> enter(const clang::ForStmt* loop);

  // Whether any answer so far could be different with other arguments of the function.
  bool has_read_parameter = false;

 private:
  std::optional<std::int64_t> value_of_variable(const clang::VarDecl* variable, int depth);
  void execute(const clang::Stmt* statement);

  const clang::ASTContext* tree_;
  std::map<const clang::ValueDecl*, std::optional<std::int64_t>> values_;
};

}  // namespace clshrink::passes
