#include "passes/ast/function_parts.h"

namespace clshrink::passes {

using namespace clang;

Span result_type(const Program& program, const FunctionDecl* function) {
  return {program.span(function->getReturnTypeSourceRange()).begin, program.name(function)};
}

llvm::ArrayRef<const Expr*> arguments_of(const CallExpr* call) {
  const bool has_object = isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(call->getDirectCallee());
  return llvm::ArrayRef(call->getArgs(), call->getNumArgs()).drop_front(has_object ? 1 : 0);
}

std::vector<const ReturnStmt*> returns_of(const Program& program, const FunctionDecl* function) {
  std::vector<const ReturnStmt*> returns;
  for (const Stmt* node : program.within(function->getBody())) {
    if (const auto* found = dyn_cast<ReturnStmt>(node)) returns.push_back(found);
  }
  return returns;
}

const Stmt* last_statement(const FunctionDecl* function) {
  return skip_implicit(llvm::cast<CompoundStmt>(function->getBody())->body_back());
}

}  // namespace clshrink::passes
