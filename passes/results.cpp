// What a function returns.
#include "passes/ast/expression_uses.h"
#include "passes/ast/function_parts.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// int f() { return g(); }  ->  void f() { g(); }
Rewrite drop_result(const Program& program, const FunctionDecl* function) {
  Rewrite rewrite;
  for (const FunctionDecl* declaration : function->redecls())
    rewrite.replace(result_type(program, declaration), "void");
  for (const CallExpr* call : program.calls(function)) {
    if (!is_discarded(program, call)) return Rewrite::impossible();
  }
  for (const ReturnStmt* exit : returns_of(program, function)) {
    if (exit != last_statement(function)) {
      rewrite.remove(program.span(exit->getRetValue()));
    } else if (has_effects(program, exit)) {
      rewrite.remove(single_token(program.span(exit).begin));
    } else {
      rewrite.add(remove_statement(program, exit));
    }
  }
  return rewrite;
}

// void f(int *p) { *p = g(); }  ->  int f(int *p) { return g(); }
Rewrite return_stored_value(const Program& program, const FunctionDecl* function) {
  const auto* store = dyn_cast_or_null<BinaryOperator>(last_statement(function));
  if (store == nullptr || !store->isAssignmentOp() || is_kernel(function)) return Rewrite::impossible();
  const Span stored = program.span(store->getRHS());
  Rewrite rewrite;
  for (const FunctionDecl* declaration : function->redecls()) {
    rewrite.replace(result_type(program, declaration), spell(skip_implicit(store->getRHS())->getType()));
  }
  return rewrite.replace({program.span(store).begin, stored.begin}, "return");
}

// With no call and no prototype.
bool stands_alone(const Program& program, const FunctionDecl* function) {
  return program.calls(function).empty() && llvm::hasSingleElement(function->redecls());
}

// Whether the function returns once the statement is done.
bool is_final(const Program& program, const Stmt* statement) {
  for (const Stmt* outer = program.parent(statement); outer != nullptr; outer = program.parent(statement = outer)) {
    if (is_loop(outer) || isa<Expr>(outer)) return false;
    const auto next = llvm::find(program.children(outer), statement) + 1;
    if (isa<CompoundStmt>(outer) && next != program.children(outer).end()) return isa<ReturnStmt>(*next);
  }
  return true;
}

// void f(int *p) { if (c) { *p = g(); return; } }  ->  int f(int *p) { if (c) { return g(); } return 1; }
Rewrite return_at_each_store(const Program& program, const FunctionDecl* function, const ParmVarDecl* pointer) {
  const QualType type = pointer->getType()->getPointeeType();
  if (type.isNull() || !is_number(type) || is_kernel(function) || !stands_alone(program, function))
    return Rewrite::impossible();
  Rewrite rewrite = remove_variable(program, pointer).replace(result_type(program, function), spell(type));
  llvm::SmallPtrSet<const Stmt*, 4> stores;
  for (const Stmt* use : program.references(pointer)) {
    const auto* store = dyn_cast_or_null<BinaryOperator>(program.statement_of(use));
    if (store == nullptr || !store->isAssignmentOp() || base_of(skip_implicit(store->getLHS())) != use ||
        !is_final(program, store))
      return Rewrite::impossible();
    rewrite.replace({program.span(store).begin, program.span(store->getRHS()).begin}, "return");
    stores.insert(store);
  }
  for (const ReturnStmt* exit : returns_of(program, function)) {
    const auto& siblings = program.children(program.parent(exit));
    const auto place = llvm::find(siblings, exit);
    if (isa<CompoundStmt>(program.parent(exit)) && place != siblings.begin() && stores.contains(*std::prev(place))) {
      rewrite.add(remove_statement(program, exit));
    } else {
      rewrite.insert(program.span(exit).end, "1");
    }
  }
  if (stores.empty() || stores.contains(last_statement(function))) return Rewrite::impossible();
  return rewrite.insert(program.span(function->getBody()).end - 1, "return 1 ;");
}

// float f() { return g().x; }  ->  float4 f() { return g(); }
Rewrite return_whole_vector(const Program& program, const FunctionDecl* function) {
  const std::vector<const ReturnStmt*> returns = returns_of(program, function);
  const auto* part =
      returns.size() == 1 ? dyn_cast_or_null<ExtVectorElementExpr>(skip_implicit(returns[0]->getRetValue())) : nullptr;
  if (part == nullptr || part->isArrow() || !stands_alone(program, function)) return Rewrite::impossible();
  return Rewrite()
      .replace(result_type(program, function), spell(part->getBase()->getType()))
      .keep_only(program.span(part), program.span(part->getBase()));
}

}  // namespace

void change_results(const Program& program, Changes& changes) {
  for (const FunctionDecl* function : program.definitions()) {
    if (function->getReturnType()->isVoidType()) {
      changes.offer(Risk::moderate, return_stored_value(program, function));
      for (const ParmVarDecl* parameter : function->parameters())
        changes.offer(Risk::moderate, return_at_each_store(program, function, parameter));
    } else {
      changes.offer(Risk::high, drop_result(program, function));
      changes.offer(Risk::moderate, return_whole_vector(program, function));
    }
  }
}

}  // namespace clshrink::passes
