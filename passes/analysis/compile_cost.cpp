#include "passes/analysis/compile_cost.h"

#include <clang/AST/Attr.h>

#include <map>

#include <cmath>
#include "passes/analysis/bounds.h"
#include "passes/analysis/optimised_away.h"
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

namespace {

float unroll_count(const Program& program, const Stmt* node) {
  constexpr std::int64_t max_unrolled = 64;
  return static_cast<float>(std::min(trip_count(program, node), max_unrolled));
}

// How many copies of a node the compiler makes.
class Repetitions {
 public:
  explicit Repetitions(const Program& program) : program_(program), entry_points_(entry_points(program)) {}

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
    float count = llvm::is_contained(entry_points_, function) ? 1 : 0;
    for (const CallExpr* call : program_.calls(function)) count += of(call);
    return known->second = std::min(count, 1e9F);
  }

 private:
  const Program& program_;
  std::vector<const FunctionDecl*> entry_points_;
  std::map<const Stmt*, float> nodes_;
  std::map<const FunctionDecl*, float> functions_;
};

bool is_store(const Stmt* node) {
  if (const auto* call = dyn_cast<CallExpr>(node)) return call->getType()->isVoidType();
  const auto* assignment = dyn_cast<BinaryOperator>(node);
  if (assignment == nullptr || !assignment->isAssignmentOp()) return false;
  const LangAS space = assignment->getLHS()->getType().getAddressSpace();
  return space == LangAS::opencl_global || (space == LangAS::Default && !stays_local(assignment));
}

// How many instructions one copy of a node stands for.
class Sizes {
 public:
  explicit Sizes(const Program& program, const std::vector<Span>& left_out = {}) : program_(program) {
    if (left_out.empty()) return;
    std::vector<Span> around(program.tokens().size());
    for (const Span span : left_out) std::fill(around.begin() + span.begin, around.begin() + span.end, span);
    for (const auto* node : program.all<Stmt>()) {
      const Span span = program.span(node);
      if (span.size() > 0 && around[span.begin].holds(span)) sizes_[node] = 0;
    }
  }

  // Without its operands, but with the function that it calls.
  float own(const Stmt* node) {
    const auto* call = dyn_cast<CallExpr>(node);
    const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    return callee != nullptr && callee->hasBody() ? of(callee->getBody()) : instructions_of(node);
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

// The loop in `region`, or the calls of one function, with the most instructions. Nothing if that is a small part.
std::optional<Multiplier> heaviest_in(const Program& program, Sizes& sizes, const Stmt* region) {
  constexpr float min_share = 0.4F;
  std::vector<std::pair<float, Multiplier>> parts;
  for (const Stmt* node : program.within(region)) {
    const auto* call = dyn_cast<CallExpr>(node);
    const FunctionDecl* callee =
        call != nullptr && call->getDirectCallee() != nullptr ? call->getDirectCallee()->getDefinition() : nullptr;
    const auto trips = static_cast<std::uint64_t>(trip_count(program, node));
    if (callee == nullptr && trips == 1) continue;
    float size = sizes.of(node);
    for (const Stmt* outer = node; outer != region;) size *= unroll_count(program, outer = program.parent(outer));
    const auto known = llvm::find_if(parts, [&](const auto& part) { return part.second.callee == callee; });
    if (callee == nullptr || known == parts.end()) {
      parts.push_back({size, {trips, {node}, callee}});
    } else {
      known->first += size;
      known->second.sites.push_back(node);
      ++known->second.count;
    }
  }
  const auto heaviest = std::ranges::max_element(parts, {}, [](const auto& part) { return part.first; });
  if (heaviest == parts.end() || heaviest->first < min_share * sizes.of(region)) return std::nullopt;
  return heaviest->second;
}

}  // namespace

std::vector<std::pair<const FunctionDecl*, float>> estimate_kernels(const Program& program) {
  Sizes sizes(program, optimised_away(program));
  std::vector<std::pair<const FunctionDecl*, float>> kernels;
  for (const FunctionDecl* function : entry_points(program))
    kernels.emplace_back(function, sizes.of(function->getBody()));
  return kernels;
}

std::vector<Multiplier> heaviest_path(const Program& program) {
  constexpr int max_steps = 50;  // ends a recursion
  Sizes sizes(program);
  const Stmt* region = nullptr;
  for (const FunctionDecl* function : entry_points(program)) {
    if (region == nullptr || sizes.of(function->getBody()) > sizes.of(region)) region = function->getBody();
  }
  std::vector<Multiplier> path;
  bool is_in_loop = false;
  for (int step = 0; region != nullptr && step < max_steps; ++step) {
    const std::optional<Multiplier> next = heaviest_in(program, sizes, region);
    if (!next) break;
    const bool is_loop = next->callee == nullptr;
    region = is_loop ? skip_implicit(llvm::cast<ForStmt>(next->sites.front())->getBody()) : next->callee->getBody();
    if (std::exchange(is_in_loop, is_loop) && is_loop) {
      path.back().count *= next->count;
      path.back().sites.push_back(next->sites.front());
    } else if (next->count > 1) {
      path.push_back(*next);
    }
  }
  return path;
}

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
