#include "passes/profile/constants.h"

#include <clang/AST/ASTContext.h>

#include <utility>

namespace clshrink::passes {

using namespace clang;

namespace {

using Integer = std::optional<std::int64_t>;

Integer result_of(BinaryOperatorKind operation, Integer left, Integer right) {
  constexpr std::int64_t largest = 1LL << 31;  // so that no result overflows
  if (!left || !right || std::max(*left, *right) > largest || std::min(*left, *right) < -largest) return std::nullopt;
  const std::int64_t a = *left, b = *right;
  const bool can_shift = b >= 0 && b < 32;
  // clang-format off
  switch (operation) {
    case BO_Add: return a + b;
    case BO_Sub: return a - b;
    case BO_Mul: return a * b;
    case BO_Div: return b != 0 ? Integer(a / b) : std::nullopt;
    case BO_Shl: return can_shift ? Integer(a << b) : std::nullopt;
    case BO_Shr: return can_shift ? Integer(a >> b) : std::nullopt;
    case BO_LT: return a < b;
    case BO_LE: return a <= b;
    case BO_GT: return a > b;
    case BO_GE: return a >= b;
    case BO_NE: return a != b;
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace

Integer Constants::value_of_variable(const VarDecl* variable, int depth) {
  has_read_parameter |= isa<ParmVarDecl>(variable);
  if (const auto known = values_.find(variable); known != values_.end()) return known->second;
  return isa<ParmVarDecl>(variable) ? std::nullopt : value_of(variable->getInit(), depth + 1);
}

Integer Constants::value_of(const Expr* expression, int depth) {
  constexpr int max_depth = 8;  // of variables that are made of others
  if (expression == nullptr || expression->isValueDependent() || depth > max_depth) return std::nullopt;
  const Expr* bare = expression->IgnoreParenCasts();
  if (const VarDecl* variable = variable_named(bare); variable != nullptr && variable->hasLocalStorage())
    return value_of_variable(variable, depth);
  if (const auto* binary = dyn_cast<BinaryOperator>(bare)) {
    const Integer left = value_of(binary->getLHS(), depth);
    if (const Integer result = result_of(binary->getOpcode(), left, value_of(binary->getRHS(), depth))) return result;
  }
  Expr::EvalResult result;
  return expression->EvaluateAsInt(result, *tree_) ? result.Val.getInt().tryExtValue() : std::nullopt;
}

// What may stand in the head of a loop.
void Constants::execute(const Stmt* statement) {
  if (const auto* declaration = dyn_cast_or_null<DeclStmt>(statement)) {
    for (const Decl* declared : declaration->decls())
      if (const auto* variable = dyn_cast<VarDecl>(declared)) set(variable, value_of(variable->getInit()));
  } else if (const auto* step = dyn_cast_or_null<UnaryOperator>(statement)) {
    if (step->isIncrementDecrementOp())
      set(variable_named(step->getSubExpr()),
          result_of(step->isIncrementOp() ? BO_Add : BO_Sub, value_of(step->getSubExpr()), 1));
  } else if (const auto* binary = dyn_cast_or_null<BinaryOperator>(statement)) {
    if (binary->isCommaOp()) return execute(binary->getLHS()), execute(binary->getRHS());
    if (!binary->isAssignmentOp()) return;
    Integer value = value_of(binary->getRHS());
    if (binary->isCompoundAssignmentOp())
      value =
          result_of(BinaryOperator::getOpForCompoundAssignment(binary->getOpcode()), value_of(binary->getLHS()), value);
    set(variable_named(binary->getLHS()), value);
  }
}

std::optional<double> Constants::enter(const ForStmt* loop) {
  constexpr int max_trips = 1 << 14;
  execute(loop->getInit());
  const auto at_start = values_;
  int trips = 0;
  Integer goes_on = value_of(loop->getCond());
  for (; goes_on.value_or(0) != 0 && trips < max_trips; ++trips) {
    execute(loop->getInc());
    goes_on = value_of(loop->getCond());
  }
  const bool is_counted = goes_on && (trips == 0 || values_ != at_start);
  values_ = at_start;
  if (!is_counted) {
    // The counter may have any value.
    execute(loop->getInc());
    for (auto& [variable, value] : values_)
      if (!at_start.contains(variable) || at_start.at(variable) != value) value.reset();
    return std::nullopt;
  }
  for (int trip = 0; trip < trips / 2; ++trip) execute(loop->getInc());
  return trips;
}

}  // namespace clshrink::passes
