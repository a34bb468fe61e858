#include "passes/analysis/compile_cost.h"

#include <clang/AST/Attr.h>

#include <map>

#include <cmath>
#include "passes/ast/expression_uses.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// The A of "int i = A" or "i = A".
const Expr* first_value(const ForStmt* loop) {
  if (const auto* assignment = dyn_cast_or_null<BinaryOperator>(loop->getInit())) return assignment->getRHS();
  const auto* declaration = dyn_cast_or_null<DeclStmt>(loop->getInit());
  const auto* counter = declaration != nullptr ? dyn_cast<VarDecl>(*declaration->decl_begin()) : nullptr;
  return counter != nullptr ? counter->getInit() : nullptr;
}

}  // namespace

std::int64_t trip_count(const Program& program, const Stmt* node) {
  const auto* loop = dyn_cast<ForStmt>(node);
  const auto* test = loop != nullptr ? dyn_cast_or_null<BinaryOperator>(skip_implicit(loop->getCond())) : nullptr;
  if (test == nullptr || !test->isComparisonOp() || first_value(loop) == nullptr) return 1;
  const auto* jump = dyn_cast_or_null<CompoundAssignOperator>(loop->getInc());
  if (jump != nullptr && jump->getOpcode() != BO_AddAssign && jump->getOpcode() != BO_SubAssign) return 1;
  const auto first = integer_value(program, first_value(loop)), last = integer_value(program, test->getRHS());
  const auto step = jump != nullptr ? integer_value(program, jump->getRHS()) : 1;
  if (!first || !last || step <= 0) return 1;
  const bool includes_last = test->getOpcode() == BO_LE || test->getOpcode() == BO_GE;
  const double distance = std::abs(static_cast<double>(*last) - static_cast<double>(*first)) + (includes_last ? 1 : 0);
  return static_cast<std::int64_t>(std::clamp(std::ceil(distance / static_cast<double>(*step)), 1.0, 1e9));
}

float instructions_of(const Stmt* node) {
  constexpr float library_call = 30;
  constexpr float division = 10;
  constexpr float branch = 3;
  const auto* expression = dyn_cast<Expr>(node);
  if (expression == nullptr) return isa<IfStmt, ReturnStmt, SwitchCase>(node) || is_loop(node) ? branch : 0;
  const auto* vector = expression->getType()->getAs<ExtVectorType>();
  const auto lanes = static_cast<float>(vector != nullptr ? vector->getNumElements() : 1);
  if (isa<CallExpr>(node)) return lanes * library_call;
  if (const auto* binary = dyn_cast<BinaryOperator>(node)) return lanes * (is_division(binary) ? division : 1);
  return isa<UnaryOperator, ArraySubscriptExpr, ConditionalOperator>(node) ? lanes : 0;
}

std::vector<const FunctionDecl*> entry_points(const Program& program) {
  std::vector<const FunctionDecl*> functions = program.definitions();
  const bool has_kernel = llvm::any_of(functions, is_kernel);
  std::erase_if(functions, [&](const FunctionDecl* function) {
    return has_kernel ? !is_kernel(function) : !program.calls(function).empty();
  });
  return functions;
}

}  // namespace clshrink::passes
