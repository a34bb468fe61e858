// Functions, with every call to them.
#include "passes/ast/expression_uses.h"
#include "passes/ast/function_parts.h"
#include "passes/ast/inlining.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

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
    if (calls.empty() || !program.knows_all_calls(function)) continue;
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
  constexpr std::size_t max_functions = 200;  // each change lists all callers, which grows with the square
  const std::vector<const FunctionDecl*> functions = program.definitions();
  if (functions.size() > max_functions || llvm::count_if(functions, is_kernel) != 1) return;
  for (const FunctionDecl* function : functions) {
    const auto takes = [](const ParmVarDecl* parameter) { return can_be_kernel_parameter(parameter->getType()); };
    if (is_kernel(function) || function->isTemplated() || isa<CXXMethodDecl>(function) || !runs_on_device(function) ||
        !function->getReturnType()->isVoidType() || !llvm::all_of(function->parameters(), takes))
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

// int f(int a) { return a + 1; }  x = f(y);  ->  x = y + 1;
void inline_functions(const Program& program, Changes& changes) {
  constexpr std::size_t max_calls = 4;
  for (const FunctionDecl* function : program.definitions()) {
    const std::vector<const CallExpr*> calls = program.calls(function);
    const auto is_recursive = [&](const CallExpr* call) { return program.function_of(call) == function; };
    const bool is_one_expression =
        isa_and_nonnull<ReturnStmt>(llvm::cast<CompoundStmt>(function->getBody())->body_front());
    if (calls.empty() || calls.size() > (is_one_expression ? max_calls : 1) || llvm::any_of(calls, is_recursive))
      continue;
    if (function->isTemplated() || !program.knows_all_calls(function)) continue;
    Rewrite rewrite = remove_function(program, function);
    for (const CallExpr* call : calls) rewrite.add(inline_call(program, function, call));
    changes.offer(Risk::slight, rewrite);
  }
}

}  // namespace clshrink::passes
