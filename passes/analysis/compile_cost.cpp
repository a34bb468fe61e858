#include "passes/analysis/compile_cost.h"

#include <clang/AST/Attr.h>

#include <map>

#include "passes/analysis/bounds.h"

namespace clshrink::passes {

using namespace clang;

namespace {

float unroll_count(const Program& program, const Stmt* node) {
  constexpr std::int64_t max_unrolled = 64;
  const Expr* bound = constant_bound(program, node);
  const std::int64_t count = bound != nullptr ? bound->EvaluateKnownConstInt(program.tree()).getExtValue() : 1;
  return static_cast<float>(std::clamp<std::int64_t>(count, 1, max_unrolled));
}

// How many copies of a node the compiler makes.
class Repetitions {
 public:
  explicit Repetitions(const Program& program) : program_(program) {}

  float of(const Stmt* node) {
    const Stmt* outer = program_.parent(node);
    if (outer == nullptr) return of(program_.function_of(node));
    const auto [known, is_new] = nodes_.try_emplace(outer, 1);
    if (!is_new) return known->second;
    return known->second = of(outer) * unroll_count(program_, outer);
  }

  float of(const FunctionDecl* function) {
    if (function == nullptr) return 1;
    const auto [known, is_new] = functions_.try_emplace(function, 1);  // which also ends recursion
    if (!is_new) return known->second;
    float count = is_kernel(function) ? 1 : 0;
    for (const CallExpr* call : program_.calls(function)) count += of(call);
    return known->second = std::min(count, 1e9F);
  }

 private:
  const Program& program_;
  std::map<const Stmt*, float> nodes_;
  std::map<const FunctionDecl*, float> functions_;
};

float instructions(const Stmt* node) {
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

bool is_store(const Stmt* node) {
  if (const auto* call = dyn_cast<CallExpr>(node)) return call->getType()->isVoidType();
  const auto* assignment = dyn_cast<BinaryOperator>(node);
  return assignment != nullptr && assignment->isAssignmentOp() &&
         assignment->getLHS()->getType().getAddressSpace() == LangAS::opencl_global;
}

// How many instructions one copy of a node stands for.
class Sizes {
 public:
  explicit Sizes(const Program& program) : program_(program) {}

  // Without its operands, but with the function that it calls.
  float own(const Stmt* node) {
    const auto* call = dyn_cast<CallExpr>(node);
    const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    return callee != nullptr && callee->hasBody() ? of(callee->getBody()) : instructions(node);
  }

  float of(const Stmt* node) {
    const auto [known, is_new] = sizes_.try_emplace(node, 0);  // which also ends recursion
    if (!is_new) return known->second;
    float size = own(node);
    for (const Stmt* child : program_.children(node)) size += of(child);
    return known->second = std::min(size * unroll_count(program_, node), 1e9F);
  }

 private:
  const Program& program_;
  std::map<const Stmt*, float> sizes_;
};

}  // namespace

std::vector<float> estimate_work(const Program& program) {
  std::vector<float> work(program.tokens().size());
  Repetitions repetitions(program);
  Sizes sizes(program);
  const auto charge = [&](Index token, float amount) {
    if (token < work.size()) work[token] += amount;
  };
  for (const auto* node : program.all<Stmt>()) {
    const auto* expression = dyn_cast<Expr>(node);
    const Index token = expression != nullptr ? program.token(expression->getExprLoc()) : program.span(node).begin;
    charge(token, sizes.own(node) * repetitions.of(node));
    // Without its bound or its pragma, a loop is not unrolled.
    if (const Expr* bound = constant_bound(program, node)) {
      const float whole = sizes.of(node) * repetitions.of(node);
      charge(program.span(bound).begin, whole / 2);
      if (program.statement_span(node).begin != token) charge(program.statement_span(node).begin, whole / 2);
    }
  }
  for (const FunctionDecl* function : program.definitions()) {
    // With its last store, all of a kernel is dead.
    std::vector<const Stmt*> stores;
    if (is_kernel(function)) llvm::copy_if(program.within(function->getBody()), std::back_inserter(stores), is_store);
    for (const Stmt* store : stores) {
      charge(program.token(llvm::cast<Expr>(store)->getExprLoc()),
             sizes.of(function->getBody()) / static_cast<float>(stores.size()));
    }
    const auto* forced = function->getAttr<AlwaysInlineAttr>();
    if (forced != nullptr)
      charge(program.token(forced->getLocation()), sizes.of(function->getBody()) * repetitions.of(function) / 2);
  }
  return work;
}

}  // namespace clshrink::passes
