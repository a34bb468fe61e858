#include "passes/analysis/optimised_away.h"

#include <llvm/ADT/DenseSet.h>

#include "passes/ast/expression_uses.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// An expression that is part of no other, nor of a case label.
bool is_step(const Program& program, const Stmt* node) {
  const Stmt* outer = program.parent(node);
  return isa<Expr>(node) && !isa_and_nonnull<Expr>(outer) &&
         (!isa_and_nonnull<CaseStmt>(outer) || program.is_statement(node));
}

const Expr* condition_of(const Stmt* node) {
  if (const auto* branch = dyn_cast<IfStmt>(node)) return skip_implicit(branch->getCond());
  if (const auto* loop = dyn_cast<ForStmt>(node)) return skip_implicit(loop->getCond());
  if (const auto* loop = dyn_cast<WhileStmt>(node)) return skip_implicit(loop->getCond());
  if (const auto* loop = dyn_cast<DoStmt>(node)) return skip_implicit(loop->getCond());
  if (const auto* choice = dyn_cast<SwitchStmt>(node)) return skip_implicit(choice->getCond());
  return nullptr;
}

// The arm of an if or a ?: that a constant condition never takes.
const Stmt* untaken_arm(const Program& program, const Stmt* node) {
  const auto* branch = dyn_cast<IfStmt>(node);
  const auto* choice = dyn_cast<ConditionalOperator>(node);
  if (branch == nullptr && choice == nullptr) return nullptr;
  const Expr* condition = branch != nullptr ? branch->getCond() : choice->getCond();
  bool holds = false;
  if (!is_constant(program, condition) || !condition->EvaluateAsBooleanCondition(holds, program.tree())) return nullptr;
  if (branch != nullptr) return holds ? branch->getElse() : branch->getThen();
  return holds ? choice->getFalseExpr() : choice->getTrueExpr();
}

// Which steps of one function matter.
class Slice {
 public:
  Slice(const Program& program, const FunctionDecl* function) : program_(program) {
    const llvm::ArrayRef<const Stmt*> nodes = program.within(function->getBody());
    for (const Stmt* node : nodes) {
      if (unreachable_.contains(node)) continue;
      for (const Stmt* inner : program.within(untaken_arm(program, node))) unreachable_.insert(inner);
      if (is_observable(node)) keep(node);
    }
    // A jump decides what else is run.
    for (const Stmt* node : nodes) {
      if (!live_.empty() && isa<ReturnStmt, BreakStmt, ContinueStmt>(node)) keep(node);
    }
    while (!unread_.empty()) follow(unread_.pop_back_val());
  }

  bool is_idle(const Stmt* node) const {
    const bool can_be_idle = is_step(program_, node) || condition_of(node) != nullptr;
    return unreachable_.contains(node) || (can_be_idle && !live_.contains(node));
  }

 private:
  // A loop that may not end has to stay, and only a for loop is likely to be counted.
  bool is_observable(const Stmt* node) const {
    const auto* value = dyn_cast<Expr>(node);
    if (value != nullptr && !value->getType().isNull() && value->getType().isVolatileQualified()) return true;
    return !stays_local(node) || isa<WhileStmt, DoStmt, GotoStmt, AsmStmt>(node) ||
           isa_and_nonnull<ReturnStmt>(program_.parent(node));
  }

  // With all that holds it, and the conditions that it runs under.
  void keep(const Stmt* node) {
    for (; node != nullptr && !unreachable_.contains(node) && live_.insert(node).second; node = program_.parent(node)) {
      if (is_step(program_, node)) unread_.push_back(node);
      keep(condition_of(node));
    }
  }

  void follow(const Stmt* step) {
    for (const Stmt* node : program_.within(step)) {
      if (isa<StmtExpr, BlockExpr>(node) || is_step(program_, node)) keep(node);
      const VarDecl* variable = variable_named(node);
      if (variable == nullptr || !variable->isLocalVarDeclOrParm() || unreachable_.contains(node) ||
          !variables_.insert(variable).second)
        continue;
      keep(skip_implicit(variable->getInit()));
      for (const Stmt* use : program_.references(variable)) {
        if (is_assigned(program_, llvm::cast<Expr>(use))) keep(use);
      }
    }
  }

  const Program& program_;
  llvm::DenseSet<const Stmt*> live_, unreachable_;
  llvm::DenseSet<const VarDecl*> variables_;
  llvm::SmallVector<const Stmt*> unread_;
};

}  // namespace

std::vector<Span> optimised_away(const Program& program) {
  std::vector<Span> spans;
  if (!program.parsed_cleanly()) return spans;
  for (const FunctionDecl* function : program.definitions()) {
    const Slice slice(program, function);
    for (const Stmt* node : program.within(function->getBody())) {
      const Span span = program.span(node);
      if (span.valid() && (spans.empty() || spans.back().end <= span.begin) && slice.is_idle(node))
        spans.push_back(span);
    }
  }
  return spans;
}

}  // namespace clshrink::passes
