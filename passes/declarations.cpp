// Whole declarations.
#include "passes/analysis/dead_code.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

void offer_if_unused(const RemovableWhenUnused& dependent, Risk risk, Changes& changes) {
  if (!dependent.uses.empty()) return;
  Rewrite removal;
  for (const Edit& edit : dependent.edits) removal.replace(edit.span, edit.pieces);
  changes.offer(risk, removal);
}

}  // namespace

// A function, type or constant that nothing mentions goes.
void remove_unused_declarations(const Program& program, Changes& changes) {
  // An offline compiler generates code for every function, so one of them may be all that there is to lose.
  const bool has_kernel = llvm::any_of(program.definitions(), is_kernel);
  for (const RemovableWhenUnused& dependent : dependent_declarations(program)) {
    const Risk risk = has_kernel && !program.is_cpp() ? Risk::cosmetic : dependent.risk;
    offer_if_unused(dependent, risk, changes);
  }
  for (const auto* empty : program.all<EmptyDecl>())
    changes.offer(Risk::cosmetic, Rewrite().remove(program.span(empty)));
  for (const auto* function : program.all<FunctionDecl>()) {
    const FunctionDecl* definition = function->getDefinition();
    if (definition == nullptr || definition == function || program.is_cpp()) continue;
    const auto& uses = program.references(function);
    const Span prototype = program.tokens().item_at(program.name(function));
    const Span defined = program.tokens().item_at(program.name(definition));
    if (uses.empty() || program.span(uses.front()).begin > program.name(definition)) {
      changes.offer(Risk::cosmetic, Rewrite().remove(prototype));
    } else if (!is_kernel(definition)) {
      changes.offer(Risk::cosmetic, Rewrite().replace(prototype, {copy_of(defined)}).remove(defined));
    }
  }
}

// A variable or parameter that is never read goes with its writes. So do unused fields and labels.
void remove_unused_code(const Program& program, Changes& changes) {
  for (const RemovableWhenUnused& dependent : dependent_code(program)) {
    offer_if_unused(dependent, dependent.risk == Risk::full ? Risk::moderate : Risk::cosmetic, changes);
  }
}

// kernel void k() {...}  ->  void k() {...};    void f() {...}  kernel void k() { f(); }  ->  void f() {...}
// A driver compiles no function that a kernel does not call, so these wait for the end, and go alone.
void make_plain_function(const Program& program, Changes& changes) {
  const std::vector<const FunctionDecl*> functions = program.definitions();
  if (functions.size() > 2 || llvm::count_if(functions, is_kernel) > 1) return;
  for (const char* keyword : {"kernel", "__kernel"}) {
    for (const Index token : program.mentions(keyword))
      changes.offer_alone(Risk::high, Rewrite().remove(single_token(token)));
  }
  for (const FunctionDecl* helper : functions) {
    const FunctionDecl* caller = helper == functions.front() ? functions.back() : functions.front();
    if (program.calls(helper).empty() || !program.calls(caller).empty()) continue;
    changes.offer_alone(Risk::moderate, remove_function(program, caller).need(program.name(helper)));
  }
  // A table may be the whole cause.
  for (const auto* table : program.all<VarDecl>()) {
    if (functions.size() == 1 && table->isFileVarDecl() && table->getType()->isArrayType())
      changes.offer_alone(Risk::moderate, remove_function(program, functions.front()).need(program.name(table)));
  }
}

// kernel void k() {...}  ->
void remove_kernels(const Program& program, Changes& changes) {
  const auto has_code = [&](const FunctionDecl* function) {
    return is_kernel(function) && !program.children(function->getBody()).empty();
  };
  const bool any_has_code = llvm::any_of(program.definitions(), has_code);
  for (const FunctionDecl* function : program.definitions()) {
    if (is_kernel(function) && program.references(function).empty() && program.knows_all_calls(function))
      changes.offer(any_has_code && !has_code(function) ? Risk::cosmetic : Risk::full,
                    remove_function(program, function));
  }
}

}  // namespace clshrink::passes
