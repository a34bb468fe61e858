// Functions, with every call to them.
#include <map>

#include "passes/cuts/passes.h"
#include "passes/syntax/repairs.h"
#include "passes/syntax/values.h"

namespace clshrink::passes {

using namespace clang;

namespace {

Span inside(Span braces) { return braces.size() >= 2 ? Span{braces.begin + 1, braces.end - 1} : Span{}; }

Span result_type(const Program& program, const FunctionDecl* function) {
  return {program.span(function->getReturnTypeSourceRange()).begin, program.name(function)};
}

std::vector<const ReturnStmt*> returns_of(const Program& program, const FunctionDecl* function) {
  std::vector<const ReturnStmt*> returns;
  for (const Stmt* node : program.within(function->getBody())) {
    if (const auto* found = dyn_cast<ReturnStmt>(node)) returns.push_back(found);
  }
  return returns;
}

const Stmt* last_statement(const FunctionDecl* function) {
  return written(llvm::cast<CompoundStmt>(function->getBody())->body_back());
}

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
      rewrite.remove(one(program.span(exit).begin));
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
    rewrite.replace(result_type(program, declaration), spell(written(store->getRHS())->getType()));
  }
  return rewrite.replace({program.span(store).begin, stored.begin}, "return");
}

// void f(int *p) { if (c) { *p = g(); return; } }  ->  int f(int *p) { if (c) { return g(); } return 1; }
Rewrite return_at_each_store(const Program& program, const FunctionDecl* function, const ParmVarDecl* pointer) {
  const QualType type = pointer->getType()->getPointeeType();
  if (type.isNull() || !is_number(type) || is_kernel(function) || !llvm::hasSingleElement(function->redecls()))
    return Rewrite::impossible();
  Rewrite rewrite = remove_variable(program, pointer).replace(result_type(program, function), spell(type));
  llvm::SmallPtrSet<const Stmt*, 4> stores;
  for (const Stmt* use : program.references(pointer)) {
    const auto* store = dyn_cast_or_null<BinaryOperator>(program.statement_of(use));
    if (store == nullptr || !store->isAssignmentOp() || base_of(written(store->getLHS())) != use)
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
      returns.size() == 1 ? dyn_cast_or_null<ExtVectorElementExpr>(written(returns[0]->getRetValue())) : nullptr;
  if (part == nullptr || part->isArrow() || !program.calls(function).empty() ||
      !llvm::hasSingleElement(function->redecls()))
    return Rewrite::impossible();
  return Rewrite()
      .replace(result_type(program, function), spell(part->getBase()->getType()))
      .keep_only(program.span(part), program.span(part->getBase()));
}

// A function's code as it reads at one call.
class Inlining {
 public:
  Inlining(const Program& program, const FunctionDecl* function, const CallExpr* call) : program_(program) {
    for (const auto [parameter, argument] : llvm::zip(function->parameters(), call->arguments()))
      bind(parameter, written(argument));
  }

  const Pieces& declarations() const { return declarations_; }

  void append(Span code, Pieces& pieces) const {
    for (auto use = arguments_.lower_bound(code.begin); use != arguments_.end() && use->first < code.end; ++use) {
      pieces.push_back(copy_of({code.begin, use->first}));
      llvm::append_range(pieces, use->second);
      code.begin = use->first + 1;
    }
    pieces.push_back(copy_of(code));
  }

 private:
  void bind(const ParmVarDecl* parameter, const Expr* argument) {
    const auto& uses = program_.references(parameter);
    const bool assigned =
        llvm::any_of(uses, [&](const Stmt* use) { return is_assigned(program_, llvm::cast<Expr>(use)); });
    const bool cheap = uses.size() <= 1 || program_.span(argument).size() == 1;
    const bool keeps_type =
        same_type(parameter->getType(), argument->getType()) || argument->getType()->isArrayType() ||
        llvm::all_of(uses, [&](const Stmt* use) { return fits(program_, llvm::cast<Expr>(use), argument->getType()); });
    if (cheap && keeps_type && (!assigned || isa<DeclRefExpr>(argument))) {
      for (const Stmt* use : uses)
        arguments_[program_.span(use).begin] = copy_for(program_, llvm::cast<Expr>(use), argument);
    } else {
      llvm::append_range(declarations_, Pieces{copy_of(program_.span(parameter)), words("="),
                                               copy_of(program_.span(argument)), words(";")});
    }
  }

  const Program& program_;
  Pieces declarations_;
  std::map<Index, Pieces> arguments_;
};

Rewrite inline_call(const Program& program, const FunctionDecl* function, const CallExpr* call) {
  const Inlining inlining(program, function, call);
  const Stmt* statement = program.statement_of(call);
  const auto* exit = dyn_cast_or_null<ReturnStmt>(last_statement(function));
  const Expr* value = exit != nullptr ? exit->getRetValue() : nullptr;
  Span body = inside(program.span(function->getBody()));
  if (statement == nullptr || (value != nullptr && returns_of(program, function).size() > 1))
    return Rewrite::impossible();
  if (value == nullptr && statement != call) return Rewrite::impossible();
  if (exit != nullptr) body.end = program.span(exit).begin;

  Pieces before = inlining.declarations();
  if (body.size() > 0) inlining.append(body, before);
  Rewrite rewrite;
  const Span whole = program.statement_span(statement);
  if (value == nullptr) {
    before.insert(before.begin(), words("{"));
    before.push_back(words("}"));
    return rewrite.replace(whole, before);
  }
  if (!before.empty() && !isa<CompoundStmt>(program.parent(statement))) {
    before.insert(before.begin(), words("{"));
    rewrite.insert(whole.end, "}");
  }
  const bool wrapped = needs_parentheses(program, call, value);
  Pieces result = wrapped ? Pieces{words("(")} : Pieces{};
  inlining.append(program.span(value), result);
  if (wrapped) result.push_back(words(")"));
  return rewrite.replace(program.span(call), result).replace({whole.begin, whole.begin}, before);
}

void remove_callers(const Program& program, const FunctionDecl* function, llvm::SmallPtrSetImpl<const Decl*>& seen,
                    Rewrite& rewrite) {
  for (const CallExpr* call : program.calls(function)) {
    const FunctionDecl* caller = program.function_of(call);
    if (caller == nullptr || !seen.insert(caller).second) continue;
    rewrite.add(remove_function(program, caller));
    remove_callers(program, caller, seen, rewrite);
  }
}

}  // namespace

// int f() {...}  x = f();  ->  x = 1;
void remove_functions(const Program& program, Changes& changes) {
  for (const FunctionDecl* function : program.definitions()) {
    const std::vector<const CallExpr*> calls = program.calls(function);
    if (calls.empty()) continue;
    Rewrite rewrite = remove_function(program, function);
    for (const CallExpr* call : calls) rewrite.add(remove_call(program, call));
    changes.offer(Risk::full, rewrite);
  }
}

// int f(int a) {...}  ->  int f(int a) { return a; }
void empty_bodies(const Program& program, Changes& changes) {
  for (const FunctionDecl* function : program.definitions()) {
    const Span body = inside(program.span(function->getBody()));
    const QualType type = function->getReturnType();
    if (type->isVoidType()) {
      changes.offer(Risk::full, Rewrite().remove(body));
      continue;
    }
    const auto* const* parameter = llvm::find_if(function->parameters(), [&](const ParmVarDecl* candidate) {
      return same_type(candidate->getType(), type) && !candidate->getName().empty();
    });
    if (body.size() <= 3) continue;
    if (parameter != function->param_end()) {
      changes.offer(
          Risk::full,
          Rewrite().replace(body, "return " + (*parameter)->getName().str() + " ;").need(program.name(*parameter)));
    } else if (is_number(type)) {
      changes.offer(Risk::full, Rewrite().replace(body, "return 1 ;"));
    }
  }
}

// void f() {...}  kernel void k() { f(); }  ->  kernel void f() {...}
void make_kernels(const Program& program, Changes& changes) {
  constexpr std::size_t most_functions = 200;  // each change lists all callers, which grows with the square
  const std::vector<const FunctionDecl*> functions = program.definitions();
  if (functions.size() > most_functions || llvm::count_if(functions, is_kernel) != 1) return;
  for (const FunctionDecl* function : functions) {
    const auto takes = [](const ParmVarDecl* parameter) { return can_be_kernel_parameter(parameter->getType()); };
    if (is_kernel(function) || !function->getReturnType()->isVoidType() || !llvm::all_of(function->parameters(), takes))
      continue;
    llvm::SmallPtrSet<const Decl*, 8> seen{function};
    Rewrite rewrite;
    remove_callers(program, function, seen, rewrite);
    if (seen.size() == 1) continue;
    for (const FunctionDecl* declaration : function->redecls()) {
      const Index begin = program.tokens().item_at(program.name(declaration)).begin;
      rewrite.replace({begin, result_type(program, declaration).begin}, "kernel");
    }
    // It is now what the compiler starts from, and must not be cleaned up as unused.
    changes.offer(Risk::high, rewrite.need(program.name(function)));
  }
}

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

// int f(int a) { return a + 1; }  x = f(y);  ->  x = y + 1;
void inline_functions(const Program& program, Changes& changes) {
  constexpr std::size_t most_calls = 4;
  for (const FunctionDecl* function : program.definitions()) {
    const std::vector<const CallExpr*> calls = program.calls(function);
    const auto is_recursive = [&](const CallExpr* call) { return program.function_of(call) == function; };
    const bool is_one_expression =
        isa_and_nonnull<ReturnStmt>(llvm::cast<CompoundStmt>(function->getBody())->body_front());
    if (calls.empty() || calls.size() > (is_one_expression ? most_calls : 1) || llvm::any_of(calls, is_recursive))
      continue;
    Rewrite rewrite = remove_function(program, function);
    for (const CallExpr* call : calls) rewrite.add(inline_call(program, function, call));
    changes.offer(Risk::slight, rewrite);
  }
}

}  // namespace clshrink::passes
