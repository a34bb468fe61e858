// The faults that Clang does not warn about.
#include <fmt/format.h>

#include "passes/syntax/parse.h"
#include "passes/syntax/program.h"
#include "passes/syntax/values.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// Clang follows only whole scalars and vectors, not arrays, structs or local memory.
bool is_only_read(const Program& program, const VarDecl* local) {
  if (local->hasInit() || !local->isLocalVarDecl() || program.references(local).empty()) return false;
  return llvm::none_of(program.references(local), [&](const Stmt* reference) {
    const auto* use = llvm::cast<Expr>(reference);
    while (base_of(program.parent(use)) == use) use = llvm::cast<Expr>(program.parent(use));
    const auto* update = dyn_cast_or_null<CompoundAssignOperator>(user_of(program, use));
    const bool escapes = use->getType()->isArrayType();
    return escapes || (is_assigned(program, use) && update == nullptr);
  });
}

}  // namespace

Faults answer(const Inspect& request) {
  Faults own;
  Faults faults = parse(request.text, request.dialect, [&](ASTContext& tree) {
    const Text no_tokens;
    const Program program(no_tokens, &tree);
    for (const auto* variable : program.all<VarDecl>()) {
      if (is_only_read(program, variable))
        own.insert(fmt::format("warning: '{}' is never set", variable->getName().str()));
    }
    for (const auto* function : program.all<FunctionDecl>()) {
      if (!function->hasBody() && !program.references(function).empty()) {
        own.insert(fmt::format("warning: '{}' is used, but has no body", function->getNameAsString()));
      }
    }
  });
  faults.merge(own);
  return faults;
}

}  // namespace clshrink::passes
