// The optimiser deletes a value that nothing uses, and the failure may go with it. These passes store the value
// directly, so that all the code that used to keep it alive can go at once.
#include "passes/ast/expression_uses.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// Each change here spans most of its function, so a long function gets only a sample of them.
std::vector<const Stmt*> sample_of(const Program& program, const FunctionDecl* function,
                                   llvm::function_ref<bool(const Stmt*)> is_wanted) {
  constexpr std::size_t most = 48;
  std::vector<const Stmt*> all;
  llvm::copy_if(program.within(function->getBody()), std::back_inserter(all), is_wanted);
  std::vector<const Stmt*> sample;
  for (std::size_t at = 0; at < all.size(); at += (all.size() + most - 1) / most) sample.push_back(all[at]);
  return sample;
}

// Turns `whole` into a statement that keeps the value alive: a return, or a store through a parameter.
Rewrite keep_alive(const Program& program, const Expr* value, Span whole) {
  const FunctionDecl* function = program.function_of(value);
  const QualType type = value->getType()->getCanonicalTypeUnqualified();
  const QualType result = function->getReturnType();
  const Span kept = program.span(value);
  Rewrite rewrite = Rewrite().replace({kept.end, whole.end}, ";");
  const Span before{whole.begin, kept.begin};
  if (!is_number(type)) return result->isVoidType() ? rewrite.remove(before) : Rewrite::impossible();
  if (!result->isVoidType()) {
    const bool converts = same_type(type, result) || (is_number(result) && type->isArithmeticType());
    return converts ? rewrite.replace(before, "return") : Rewrite::impossible();
  }

  ASTContext& tree = program.tree();
  const LangAS memory = tree.getLangOpts().OpenCL ? LangAS::opencl_global : LangAS::Default;
  const QualType pointer =
      tree.getPointerType(tree.getAddrSpaceQualType(type->isBooleanType() ? tree.IntTy : type, memory));
  for (const ParmVarDecl* parameter : function->parameters()) {
    if (!same_type(parameter->getType(), pointer) || parameter->getType()->getPointeeType().isConstQualified())
      continue;
    return rewrite.replace(before, "* " + parameter->getName().str() + " =").need(program.name(parameter));
  }
  const std::string name = "$out" + std::to_string(kept.begin);
  return rewrite.replace(before, "* " + name + " =").add(add_parameter(program, function, pointer, name));
}

bool is_value_of_a_local(const Program& program, const Stmt* node) {
  const auto* value = dyn_cast<Expr>(node);
  if (value == nullptr || !is_number(value->getType()) || program.children(value).empty()) return false;
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(program.parent(value));
  return isa_and_nonnull<DeclStmt>(program.parent(value)) ||
         (assignment != nullptr && assignment->isAssignmentOp() && skip_implicit(assignment->getRHS()) == value &&
          may_be_private(skip_implicit(assignment->getLHS())->getType()));
}

// The local variables that `node` uses and does not declare become parameters.
Rewrite add_free_variables(const Program& program, const Stmt* node) {
  Rewrite rewrite;
  llvm::SmallPtrSet<const VarDecl*, 8> seen;
  for (const Stmt* inner : program.within(node)) {
    const VarDecl* local = variable_named(inner);
    if (local == nullptr || !local->isLocalVarDecl() || program.span(node).holds(single_token(program.name(local))))
      continue;
    if (seen.insert(local).second)
      rewrite.add(add_parameter(program, program.function_of(node), local->getType(), local->getName().str()));
  }
  return rewrite;
}

}  // namespace

// int x = f(a); A; B;  ->  *out = f(a);
void store_early(const Program& program, Changes& changes) {
  for (const FunctionDecl* function : program.definitions()) {
    for (const Stmt* value :
         sample_of(program, function, [&](const Stmt* node) { return is_value_of_a_local(program, node); })) {
      const Stmt* statement = program.statement_of(value);
      if (statement == nullptr || !isa<Expr, DeclStmt>(statement)) continue;
      if (!function->getReturnType()->isVoidType() && program.parent(statement) != function->getBody()) continue;
      // A jump may lead into the code that would go.
      const auto nodes = program.within(function->getBody());
      if (std::any_of(llvm::find(nodes, statement), nodes.end(), llvm::IsaPred<LabelStmt>)) continue;
      Rewrite rewrite = keep_alive(program, llvm::cast<Expr>(value), program.statement_span(statement));
      for (const Stmt* outer = program.parent(statement); outer != nullptr; outer = program.parent(statement = outer)) {
        if (isa<CompoundStmt>(outer))
          rewrite.remove({program.statement_span(statement).end, program.span(outer).end - 1});
      }
      // The variable is dead now, and its clean-up would take the store along.
      changes.offer_alone(Risk::high, rewrite.need(program.span(value).begin));
    }
  }
}

// p[g(0)] = f(a);  ->  volatile int v = f(a);  or  volatile int v = g(0);    so that the pointer can go
void store_in_volatile(const Program& program, Changes& changes) {
  for (const auto* store : program.all<Expr>()) {
    const auto* assignment = dyn_cast<BinaryOperator>(store);
    if (changed_by(store) == nullptr || !isa_and_nonnull<CompoundStmt>(program.parent(store)) || stays_local(store))
      continue;
    const Expr* stored = assignment != nullptr ? skip_implicit(assignment->getRHS()) : nullptr;
    for (const auto* value : program.all_in<Expr>(store)) {
      if (!is_number(value->getType()) || (!isa<CallExpr>(value) && value != stored) || program.children(value).empty())
        continue;
      const Span whole = program.span(store), kept = program.span(value);
      const std::string head = "volatile " + spell(value->getType()) + " $" + std::to_string(kept.begin) + " =";
      changes.offer_alone(Risk::high, Rewrite().replace({whole.begin, kept.begin}, head).remove({kept.end, whole.end}));
    }
  }
}

// void f() { A; int x = B; C(g(x)); D; }  ->  void f(int x) { *out = g(x); }, and the same for a whole loop
void isolate(const Program& program, Changes& changes) {
  for (const FunctionDecl* function : program.definitions()) {
    const Span body = inside(program.span(function->getBody()));
    if (!body.valid() || !program.calls(function).empty()) continue;
    for (const Stmt* call : sample_of(program, function, is_built_in_call)) {
      const bool is_kept_by_effects = is_discarded(program, llvm::cast<Expr>(call));
      const Rewrite alone = is_kept_by_effects && function->getReturnType()->isVoidType()
                                ? Rewrite().keep_only(body, program.statement_span(call))
                                : keep_alive(program, llvm::cast<Expr>(call), body);
      changes.offer_alone(Risk::moderate, add_free_variables(program, call).add(alone));
    }
    if (!function->getReturnType()->isVoidType()) continue;
    for (const Stmt* loop : sample_of(program, function, is_loop)) {
      changes.offer_alone(Risk::high, add_free_variables(program, loop).keep_only(body, program.statement_span(loop)));
    }
  }
}

}  // namespace clshrink::passes
