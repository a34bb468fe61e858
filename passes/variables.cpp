// Variables and parameters, with all their uses.
#include "passes/ast/expression_uses.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

std::vector<const Expr*> uses_of(const Program& program, const VarDecl* variable) {
  std::vector<const Expr*> uses;
  for (const Stmt* reference : program.references(variable)) uses.push_back(llvm::cast<Expr>(reference));
  return uses;
}

Rewrite remove_any_variable(const Program& program, const VarDecl* variable) {
  if (variable->isLocalVarDeclOrParm()) return remove_variable(program, variable);
  return Rewrite().remove(program.tokens().item_at(program.name(variable)));
}

Rewrite replace_by_constant(const Program& program, const VarDecl* variable) {
  Rewrite rewrite = remove_any_variable(program, variable);
  for (const Expr* use : uses_of(program, variable)) {
    if (const Expr* write = write_to(program, use)) {
      rewrite.add(remove_statement(program, write));
    } else {
      rewrite.replace(program.span(use), constant_for(program, use));
    }
  }
  return rewrite;
}

// float4 f(float4 a) { return pow(a, a); }  ->  float4 f() { return pow(1.f, 1.f); }
Rewrite replace_by_scalar(const Program& program, const VarDecl* variable) {
  const auto* vector = variable->getType()->getAs<ExtVectorType>();
  if (vector == nullptr) return Rewrite::impossible();
  const auto is_use = [&](const Expr* argument) { return variable_named(skip_implicit(argument)) == variable; };
  Rewrite rewrite = remove_any_variable(program, variable);
  for (const Expr* use : uses_of(program, variable)) {
    const auto* call = dyn_cast_or_null<CallExpr>(program.parent(use));
    if (!is_built_in_call(program.parent(use)) || !llvm::all_of(call->arguments(), is_use) ||
        !same_type(call->getType(), use->getType()) || !fits(program, call, vector->getElementType()))
      return Rewrite::impossible();
    rewrite.replace(program.span(use), constant_of(vector->getElementType()));
  }
  return rewrite;
}

// The variables that are in scope wherever `variable` is, the nearest first.
std::vector<const VarDecl*> neighbours(const Program& program, const VarDecl* variable) {
  constexpr std::size_t max_looked_at = 16;
  std::vector<const VarDecl*> found;
  const Stmt* declaration = program.declaration_of(variable);
  if (const Stmt* block = program.parent(declaration)) {
    const auto& statements = program.children(block);
    const auto begin_of = [&](const Stmt* statement) { return program.span(statement).begin; };
    auto before = std::ranges::lower_bound(statements, begin_of(declaration), {}, begin_of);
    for (std::size_t steps = 0; before != statements.begin() && steps < max_looked_at; ++steps) {
      const VarDecl* local = first_variable(*--before);
      if (local != nullptr && local->hasInit()) found.push_back(local);
    }
  }
  if (const FunctionDecl* function = owner_of(variable)) llvm::append_range(found, function->parameters());
  std::erase_if(found, [&](const VarDecl* other) { return other == variable || program.references(other).empty(); });
  return found;
}

// Its uses become another variable, or a load through one.
Rewrite replace_by_neighbour(const Program& program, const VarDecl* variable, bool through_pointer) {
  const std::vector<const Expr*> uses = uses_of(program, variable);
  const auto stands_in = [&](QualType type) {
    return llvm::all_of(uses, [&](const Expr* use) {
      return fits(program, use, type) && !(type.isConstQualified() && is_assigned(program, use));
    });
  };
  for (const VarDecl* other : neighbours(program, variable)) {
    const QualType type = through_pointer ? other->getType()->getPointeeType() : other->getType();
    if (type.isNull() || !stands_in(type)) continue;
    Rewrite rewrite = remove_variable(program, variable).need(program.name(other));
    for (const Expr* use : uses) {
      const std::string name = other->getName().str();
      const bool is_base = base_of(program.parent(use)) == use || is_postfix(program.parent(use));
      rewrite.replace(program.span(use), !through_pointer ? name : is_base ? name + " [ 0 ]" : "* " + name);
    }
    return rewrite;
  }
  return Rewrite::impossible();
}

// constant int n = 3; void f() { g(n); }  ->  void f(int n) { g(n); }
Rewrite pass_constant(const Program& program, const VarDecl* constant) {
  const auto& uses = program.references(constant);
  const FunctionDecl* function = program.function_of(uses.front());
  if (!llvm::all_of(uses, [&](const Stmt* use) { return program.function_of(use) == function; }) ||
      function == nullptr || !program.calls(function).empty())
    return Rewrite::impossible();
  return add_parameter(program, function, constant->getType(), constant->getName().str())
      .add(remove_any_variable(program, constant));
}

void cut_list(const Program& program, const InitListExpr* list, Changes& changes) {
  constexpr std::size_t max_pieces = 16;
  const auto& elements = program.children(list);
  const auto remove = [&](std::size_t first, std::size_t last) {
    const Span span{program.span(elements[first]).begin, program.span(elements[last - 1]).end};
    changes.offer(Risk::moderate, Rewrite()
                                      .remove(program.tokens().with_comma(span))
                                      .need(first == 0 ? program.span(elements.back()).end - 1 : Span::nowhere));
  };
  const std::size_t step = (elements.size() + max_pieces - 1) / max_pieces;
  remove(1, elements.size());
  for (std::size_t first = 0; first < elements.size() && elements.size() > 2; first += step) {
    remove(first, std::min(first + step, elements.size()));
  }
}

}  // namespace

// void f() { int x = a * b; ... }  ->  void f(int x) { ... }
void make_parameters(const Program& program, Changes& changes) {
  for (const auto* variable : program.all<VarDecl>()) {
    if (program.references(variable).empty()) continue;
    if (variable->isFileVarDecl()) changes.offer(Risk::moderate, pass_constant(program, variable));
    if (program.declaration_of(variable) == nullptr) continue;
    const bool stays_opaque = owner_of(variable) != nullptr && program.calls(owner_of(variable)).empty();
    changes.offer(stays_opaque ? Risk::moderate : Risk::full, make_parameter(program, variable));
  }
}

// void f(int a, int b) { g(b); }  ->  void f(int a) { g(a); }, or void f(int a) { g(1); }
void replace_variables(const Program& program, Changes& changes) {
  for (const auto* variable : program.all<VarDecl>()) {
    if (program.references(variable).empty()) continue;
    for (const bool through_pointer : {false, true})
      changes.offer(Risk::high, replace_by_neighbour(program, variable, through_pointer));
    changes.offer(Risk::full, replace_by_constant(program, variable));
    changes.offer(Risk::full, replace_by_scalar(program, variable));
  }
}

// int x = a + b; g(x);  ->  g(a + b);
void inline_variables(const Program& program, Changes& changes) {
  constexpr Index declaration_tokens = 4;
  for (const auto* variable : program.all<VarDecl>()) {
    const Expr* value = isa<ParmVarDecl>(variable) ? nullptr : skip_implicit(variable->getInit());
    const std::vector<const Expr*> uses = uses_of(program, variable);
    if (value == nullptr || isa<InitListExpr>(value) || uses.empty()) continue;
    const Index size = program.span(value).size();
    if (size == 0 || (size - 1) * uses.size() >= size + declaration_tokens) continue;
    Rewrite rewrite = remove_any_variable(program, variable);
    for (const Expr* use : uses) {
      const bool can_stand = fits(program, use, value->getType()) && (!is_assigned(program, use) || value->isLValue());
      rewrite.replace(can_stand ? program.span(use) : Span{}, copy_for(program, use, value));
    }
    changes.offer(Risk::slight, rewrite);
  }
}

// int t[] = {1, 2, 3};  ->  int t[] = {1};    int x = 1; x = y;  ->  int x; x = y;    int x; x = y;  ->  int x = y;
void cut_initialisers(const Program& program, Changes& changes) {
  for (const auto* list : program.all<InitListExpr>()) {
    if (program.children(list).size() < 2) continue;
    if (!list->getType()->isExtVectorType()) {
      cut_list(program, list, changes);
      continue;
    }
    const Span first = program.span(program.children(list).front());
    changes.offer(Risk::high, Rewrite().remove({first.end, program.span(program.children(list).back()).end}));
  }
  for (const auto* variable : program.all<VarDecl>()) {
    const Stmt* declaration = program.declaration_of(variable);
    const std::vector<const Expr*> uses = uses_of(program, variable);
    const auto* write = uses.empty() ? nullptr : dyn_cast_or_null<BinaryOperator>(write_to(program, uses.front()));
    if (declaration == nullptr || write == nullptr || write->getOpcode() != BO_Assign) continue;
    const Span value = program.span(variable->getInit());
    if (value.valid()) {
      changes.offer(Risk::high, Rewrite().remove({value.begin - 1, value.end}));
    } else if (skip_implicit(write->getLHS()) == uses.front() && program.is_statement(write)) {
      const Index before = program.span(write).begin;
      changes.offer(Risk::slight,
                    remove_variable(program, variable).insert(before, spell(variable->getType())).need(before));
    }
  }
}

}  // namespace clshrink::passes
