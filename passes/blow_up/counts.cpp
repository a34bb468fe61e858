// What sets the amount of a kernel's code: its unrolled loops, its constants, and copies of its body.
#include <clang/AST/Attr.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <numeric>

#include "passes/analysis/bounds.h"
#include "passes/ast/expression_uses.h"
#include "passes/ast/parse.h"
#include "passes/ast/rewrite.h"
#include "passes/profile/work.h"

namespace clshrink::passes {

using namespace clang;

namespace {

bool has_varying_subscript(const Program& program, const Stmt* loop) {
  return llvm::any_of(program.all_in<ArraySubscriptExpr>(loop),
                      [&](const ArraySubscriptExpr* element) { return !is_constant(program, element->getIdx()); });
}

std::vector<Counts::Loop> heavy_loops(const Program& program, const Estimate& estimate) {
  constexpr double least_share = 0.4;
  // An instance keeps the locations of its template.
  std::map<SourceLocation, const ForStmt*> written;
  for (const auto* loop : program.all<ForStmt>()) written[loop->getBeginLoc()] = loop;
  const std::vector<double> copies = copies_of(estimate.map);
  llvm::MapVector<const ForStmt*, std::pair<double, long>> found;  // with its instructions, and its trips
  for (std::size_t part = copies.size(); part-- > 0;) {
    const Stmt* instance = estimate.nodes[part].loop;
    if (instance == nullptr || !written.contains(instance->getBeginLoc())) continue;
    const Expr* bound = constant_bound(program, instance);
    auto& [instructions, trips] = found[written[instance->getBeginLoc()]];
    instructions += copies[part] * estimate.map.parts[part].size;
    if (bound != nullptr) trips = integer_value(program, bound).value_or(0);
  }
  std::vector<Counts::Loop> loops;
  for (const auto& [loop, measured] : found) {
    const auto* test = dyn_cast_or_null<BinaryOperator>(skip_implicit(loop->getCond()));
    if (test != nullptr && measured.second > 1 && measured.first >= least_share * size_of(estimate.map))
      loops.push_back({program.span(test->getRHS()), measured.second, !has_varying_subscript(program, loop)});
  }
  llvm::erase_if(loops, [](const Counts::Loop& loop) { return !loop.bound.valid(); });
  return loops;
}

std::vector<Index> numbers_that_count(const Program& program) {
  const Tokens& tokens = program.tokens();
  std::set<Index> numbers;
  const auto add = [&](Span span) {
    for (Index token = span.begin; span.valid() && token < span.end; ++token)
      if (std::ranges::all_of(tokens[token], llvm::isDigit)) numbers.insert(token);
  };
  for (const auto* loop : program.all<ForStmt>()) add(program.span(loop->getCond()));
  for (const ArraySize& size : array_sizes(program)) add(size.brackets);
  for (const auto* constant : program.all<EnumConstantDecl>()) add(program.span(constant));
  for (const auto* variable : program.all<VarDecl>()) {
    const bool is_constant = variable->getType().isConstQualified() && variable->getType()->isIntegerType();
    if (is_constant && isa_and_nonnull<IntegerLiteral>(skip_implicit(variable->getInit()))) add(program.span(variable));
  }
  for (const auto* generic : program.all<NamedDecl>()) {
    if (generic->getDescribedTemplate() == nullptr || generic->getIdentifier() == nullptr) continue;
    for (const Index mention : program.mentions(generic->getName())) add(tokens.angle_bracketed(mention + 1));
  }
  return {numbers.begin(), numbers.end()};
}

// OpenCL allows these only in a kernel's outermost block, and copies of them would use up the shared memory.
bool is_shared(const VarDecl* variable) {
  const LangAS space = variable->getType().getAddressSpace();
  return space == LangAS::opencl_local || space == LangAS::opencl_constant || variable->hasAttr<CUDASharedAttr>();
}

// It leaves the variables that change outside, so that each copy goes on from the values of the one before.
Span repeatable_part(const Program& program, const FunctionDecl* kernel) {
  const std::vector<float> work = estimate_work(program);
  Span part = inside(program.span(kernel->getBody()));
  if (!part.valid() || llvm::any_of(program.within(kernel->getBody()), llvm::IsaPred<LabelStmt>)) return {};
  const auto work_before = [&, begin = work.begin() + part.begin](Index end) {
    return std::reduce(begin, work.begin() + end);
  };
  const float half = work_before(part.end) / 2;
  for (const Stmt* statement : program.children(kernel->getBody())) {
    const VarDecl* variable = first_variable(statement);
    const Span span = program.statement_span(statement);
    if (variable == nullptr || !span.valid()) continue;
    const auto is_change = [&](const Stmt* use) { return is_assigned(program, cast<Expr>(use)); };
    if (is_shared(variable) || (llvm::any_of(program.references(variable), is_change) && work_before(span.end) < half))
      part.begin = span.end;
  }
  return part;
}

// kernel void k(global int *p) { int a = 0; A; }  ->  kernel void k(global int *p) { int a = 0; REPEAT { { A; } p++; }
// } With other inputs and outputs for each copy, an optimiser can neither merge copies nor drop their stores.
Rewrite repeat_body(const Program& program, const FunctionDecl* kernel) {
  const Span part = repeatable_part(program, kernel);
  if (part.size() == 0) return Rewrite::impossible();
  std::string steps;
  for (const ParmVarDecl* parameter : kernel->parameters()) {
    const QualType type = parameter->getType();
    const auto is_in_part = [&](const Stmt* use) { return part.holds(program.span(use)); };
    if (type.isConstQualified() || llvm::none_of(program.references(parameter), is_in_part)) continue;
    if (type->isPointerType() ? !type->getPointeeType()->isIncompleteType() : is_number(type))
      steps += parameter->getName().str() + (type->hasFloatingRepresentation() ? " += 1 ; " : " ++ ; ");
  }
  return Rewrite().insert(part.begin, fmt::format("{} {{ {{", repeat_marker)).insert(part.end, "} " + steps + "}");
}

// The compilers of C++ for GPUs inline nearly everything unasked.
Rewrite force_inlining(const Program& program) {
  Rewrite rewrite;
  for (const FunctionDecl* function : program.definitions()) {
    const Span item = program.tokens().item_at(program.name(function));
    if (!program.is_cpp() && item.valid() && !is_kernel(function) && !function->hasAttr<AlwaysInlineAttr>() &&
        !function->hasAttr<NoInlineAttr>())
      rewrite.insert(item.begin, "__attribute__ ( ( always_inline ) )");
  }
  return rewrite;
}

}  // namespace

Counts find_counts(const FindCounts& request) {
  Counts counts;
  parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    const Estimate estimate = estimate_code(program);
    counts = {heavy_loops(program, estimate), numbers_that_count(program), {}, force_inlining(program).edits()};
    const std::vector<std::size_t> roots = roots_of(estimate.map);
    const FunctionDecl* kernel = roots.empty() ? nullptr : estimate.nodes[roots.front()].function;
    if (kernel == nullptr) return;
    if (const Rewrite body = repeat_body(program, pattern_of(kernel)); body.possible())
      counts.repeated_body = body.edits();
  });
  return counts;
}

}  // namespace clshrink::passes
