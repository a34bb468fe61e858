#include "passes/syntax/work.h"

#include <clang/AST/TypeLoc.h>

#include <map>

namespace clshrink::passes {

using namespace clang;

namespace {

// The N of a loop's "i < N", if it is a constant.
const Expr* constant_bound(const Program& program, const Stmt* node) {
  const auto* loop = dyn_cast<ForStmt>(node);
  const auto* test = loop != nullptr ? dyn_cast_or_null<BinaryOperator>(written(loop->getCond())) : nullptr;
  if (test == nullptr || (test->getOpcode() != BO_LT && test->getOpcode() != BO_LE) || test->containsErrors())
    return nullptr;
  return test->getRHS()->isEvaluatable(program.tree()) && test->getRHS()->getType()->isIntegerType() ? test->getRHS()
                                                                                                     : nullptr;
}

std::vector<Span> array_sizes(const Program& program) {
  std::vector<Span> sizes;
  for (const auto* declared : program.all<DeclaratorDecl>()) {
    if (!declared->getType()->isArrayType() || program.name(declared) == Span::nowhere) continue;
    for (Index at = program.name(declared) + 1;
         program.tokens()[at] == "[" && program.tokens().bracketed(at).valid();) {
      sizes.push_back(program.tokens().bracketed(at));
      at = sizes.back().end;
    }
  }
  return sizes;
}

class Repetitions {
 public:
  explicit Repetitions(const Program& program) : program_(program) {}

  float of(const Stmt* node) {
    constexpr std::int64_t most_unrolled = 64;
    const Stmt* outer = program_.parent(node);
    if (outer == nullptr) return of(program_.function_of(node));
    const auto [known, is_new] = nodes_.try_emplace(outer, 1);
    if (!is_new) return known->second;
    const Expr* bound = constant_bound(program_, outer);
    const std::int64_t count = bound != nullptr ? bound->EvaluateKnownConstInt(program_.tree()).getExtValue() : 1;
    return known->second = of(outer) * static_cast<float>(std::clamp<std::int64_t>(count, 1, most_unrolled));
  }

 private:
  float of(const FunctionDecl* function) {
    if (function == nullptr) return 1;
    const auto [known, is_new] = functions_.try_emplace(function, 1);  // which also ends recursion
    if (!is_new) return known->second;
    float count = is_kernel(function) ? 1 : 0;
    for (const CallExpr* call : program_.calls(function)) count += of(call);
    return known->second = std::min(count, 1e9F);
  }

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
  if (const auto* call = dyn_cast<CallExpr>(node)) {
    const bool is_users = call->getDirectCallee() != nullptr && call->getDirectCallee()->hasBody();
    return is_users ? 0 : lanes * library_call;
  }
  if (const auto* binary = dyn_cast<BinaryOperator>(node)) {
    const bool divides = llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign}, binary->getOpcode());
    return lanes * (divides ? division : 1);
  }
  return isa<UnaryOperator, ArraySubscriptExpr, ConditionalOperator>(node) ? lanes : 0;
}

}  // namespace

std::vector<float> estimate_work(const Program& program) {
  std::vector<float> work(program.tokens().size());
  Repetitions repetitions(program);
  const auto charge = [&](const Stmt* node, float amount) {
    const auto* expression = dyn_cast<Expr>(node);
    const Index token = expression != nullptr ? program.token(expression->getExprLoc()) : program.span(node).begin;
    if (token < work.size()) work[token] += amount;
  };
  for (const auto* node : program.all<Stmt>()) {
    if (instructions(node) > 0) charge(node, instructions(node) * repetitions.of(node));
  }
  return work;
}

std::vector<Index> counts_in(const Program& program) {
  std::vector<Index> counts;
  for (const Span size : array_sizes(program)) {
    if (size.size() == 3) counts.push_back(size.begin + 1);
    if (size.size() == 5 && program.tokens()[size.begin + 2] == "<<") counts.push_back(size.begin + 3);
  }
  for (const auto* loop : program.all<ForStmt>()) {
    const Span bound = program.span(constant_bound(program, loop));
    if (bound.size() == 1) counts.push_back(bound.begin);
  }
  return counts;
}

void mark_enlarging(const Program& program, std::vector<Change>& changes) {
  std::vector<Span> guarded(program.tokens().size() + 1);  // for each token, the brackets around it that count
  const auto guard = [&](Span brackets) {
    for (Index token = brackets.begin + 1; brackets.valid() && token < brackets.end; ++token) guarded[token] = brackets;
  };
  for (const Span size : array_sizes(program)) guard(size);
  for (const auto* loop : program.all<ForStmt>()) {
    if (constant_bound(program, loop) != nullptr)
      guard(program.tokens().bracketed(program.token(loop->getLParenLoc())));
  }
  for (const Index count : counts_in(program)) guarded[count] = {};
  for (Change& change : changes) {
    change.may_enlarge =
        llvm::any_of(change.edits, [&](const Edit& edit) { return guarded[edit.span.begin].holds(edit.span); });
  }
}

}  // namespace clshrink::passes
