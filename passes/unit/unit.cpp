// kernel void k(global int *p, int x) { local int t[8]; A; B; }  ->  the unit "A; B;", with the steps "p++; x++;"
#include "passes/analysis/bounds.h"
#include "passes/analysis/compile_cost.h"
#include "passes/ast/expression_uses.h"
#include "passes/ast/parse.h"
#include "passes/ast/places.h"
#include "passes/protocol/requests.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// OpenCL allows these only in a kernel's outermost block, and copies of them would use up the shared memory.
bool declares_shared_memory(const Stmt* statement) {
  const auto* declaration = dyn_cast<DeclStmt>(statement);
  return declaration != nullptr && llvm::any_of(declaration->decls(), [](const Decl* declared) {
           const auto* variable = dyn_cast<VarDecl>(declared);
           const LangAS space = variable != nullptr ? variable->getType().getAddressSpace() : LangAS::Default;
           return space == LangAS::opencl_local || space == LangAS::opencl_constant ||
                  declared->hasAttr<CUDASharedAttr>();
         });
}

Span repeatable_part(const Program& program, const FunctionDecl* kernel) {
  const Span braces = program.span(kernel->getBody());
  if (braces.size() < 2) return {};
  Span part{braces.begin + 1, braces.end - 1};
  for (const Stmt* statement : program.children(kernel->getBody())) {
    if (declares_shared_memory(statement)) part.begin = program.statement_span(statement).end;
  }
  const bool has_label = llvm::any_of(program.within(kernel->getBody()), llvm::IsaPred<LabelStmt>);
  return has_label ? Span{} : part;
}

// With other inputs and outputs for each copy, an optimiser can neither merge copies nor drop their stores.
std::vector<std::string> steps_for(const Program& program, const FunctionDecl* kernel, Span part) {
  std::vector<std::string> steps;
  for (const ParmVarDecl* parameter : kernel->parameters()) {
    const QualType type = parameter->getType();
    const auto is_in_part = [&](const Stmt* use) { return part.holds(program.span(use)); };
    if (type.isConstQualified() || llvm::none_of(program.references(parameter), is_in_part)) continue;
    if (type->isPointerType() ? !type->getPointeeType()->isIncompleteType() : is_number(type))
      steps.push_back(parameter->getName().str() + (type->hasFloatingRepresentation() ? " += 1;" : "++;"));
  }
  return steps;
}

}  // namespace

Unit find_unit(const FindUnit& request) {
  Unit unit;
  parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    for (const auto* function : program.all<FunctionDecl>()) {
      if (!program.span(function).valid()) continue;
      unit.functions.push_back(program.tokens().item_at(program.name(function)));
      unit.function_names.insert(function->getNameAsString());
    }
    const auto hinted = unroll_hints(program);
    for (const Multiplier& multiplier : heaviest_path(program)) {
      for (const Stmt* site : multiplier.sites) {
        const Expr* bound = constant_bound(program, site);
        if (bound == nullptr || !hinted.contains(site) || unit.trips != 0) continue;
        unit.loop_bound = program.span(bound);
        unit.trips = integer_value(program, bound).value_or(0);
      }
    }
    double largest = 0;
    for (const auto& [kernel, instructions] : estimate_kernels(program)) {
      unit.instructions += instructions;
      if (instructions <= largest) continue;
      largest = instructions;
      unit.statements = repeatable_part(program, kernel);
      unit.steps = steps_for(program, kernel, unit.statements);
      unit.function_begin = program.tokens().item_at(program.name(kernel)).begin;
    }
  });
  return unit;
}

}  // namespace clshrink::passes
