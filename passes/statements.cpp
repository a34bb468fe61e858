// Statements and control flow.
#include <clang/AST/Attr.h>

#include "passes/ast/expression_uses.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// Whether control could otherwise run off the end of a function that returns a value.
bool gives_result(const Program& program, const Stmt* statement) {
  const FunctionDecl* function = program.function_of(statement);
  if (function == nullptr || function->getReturnType()->isVoidType() || function->isMain()) return false;
  const auto& siblings = program.children(program.parent(statement));
  if (isa<CompoundStmt>(program.parent(statement)) && siblings.size() > 1 && isa<ReturnStmt>(siblings.end()[-2]))
    return false;
  for (const Stmt* outer = program.parent(statement); outer != nullptr; outer = program.parent(statement = outer)) {
    if (isa<CompoundStmt>(outer) && program.children(outer).back() != statement) return false;
  }
  return true;
}

// A jump that no longer has a condition leaves what follows unreachable, which removing that does more plainly.
bool would_cut_off_the_rest(const Program& program, const IfStmt* branch) {
  const Stmt* last = skip_implicit(branch->getThen());
  if (const auto* block = dyn_cast<CompoundStmt>(last)) last = block->body_back();
  return isa_and_nonnull<ReturnStmt, BreakStmt, ContinueStmt>(last) &&
         program.children(program.parent(branch)).back() != branch;
}

// The breaks, continues and case labels that belong to a loop or switch.
Rewrite remove_jumps(const Program& program, const Stmt* control) {
  Rewrite rewrite;
  for (const Stmt* jump : program.within(control)) {
    if (!isa<BreakStmt, ContinueStmt, SwitchCase>(jump)) continue;
    const auto owns = [&](const Stmt* outer) {
      return isa<SwitchStmt>(outer) ? !isa<ContinueStmt>(jump) : is_loop(outer) && !isa<SwitchCase>(jump);
    };
    if (program.around(jump, owns) != control) continue;
    if (const auto* label = dyn_cast<SwitchCase>(jump)) {
      rewrite.remove({program.span(label).begin, program.statement_span(label->getSubStmt()).begin});
    } else {
      rewrite.add(remove_statement(program, jump));
    }
  }
  return rewrite;
}

// As macros have it: do { A } while (0), or switch (1) { case 1: A }, with no jump out of A.
bool runs_once(const Program& program, const Stmt* control) {
  const std::size_t jumps_and_labels = remove_jumps(program, control).edits().size();
  if (const auto* loop = dyn_cast<DoStmt>(control))
    return jumps_and_labels == 0 && integer_value(program, loop->getCond()) == 0;
  const auto* choice = dyn_cast<SwitchStmt>(control);
  const auto* label = choice != nullptr ? dyn_cast_or_null<CaseStmt>(choice->getSwitchCaseList()) : nullptr;
  if (label == nullptr || jumps_and_labels != 1) return false;
  const std::optional<std::int64_t> value = integer_value(program, choice->getCond());
  return value && value == integer_value(program, label->getLHS());
}

// switch (c) { case 1: A break; case 2: B }  ->  { A }, or { B }
void keep_one_case(const Program& program, const SwitchStmt* choice, Changes& changes) {
  constexpr std::size_t max_statements = 200;  // each change spans them all
  const auto& statements = program.children(choice->getBody());
  const Span braces = program.span(choice->getBody());
  if (!isa<CompoundStmt>(choice->getBody()) || statements.size() > max_statements || gives_result(program, choice))
    return;
  const Rewrite unwrapped = remove_jumps(program, choice).keep_only(program.span(choice), braces);
  for (auto first = llvm::find_if(statements, llvm::IsaPred<SwitchCase>), last = first; first != statements.end();
       first = last) {
    last = std::find_if(first + 1, statements.end(), llvm::IsaPred<SwitchCase>);
    const Span kept{program.span(*first).begin, program.statement_span(*(last - 1)).end};
    Rewrite rewrite = Rewrite(unwrapped).keep_only({program.span(statements.front()).begin, braces.end - 1}, kept);
    if (llvm::none_of(llvm::make_range(statements.begin(), first), llvm::IsaPred<DeclStmt>))
      changes.offer(Risk::high, rewrite);
  }
}

// for (int i = 0; i < n; i++) A  ->  { int i = 0; A }
Rewrite unwrap_for(const Program& program, const ForStmt* loop) {
  const Span whole = program.statement_span(loop);
  const Span body = program.statement_span(loop->getBody());
  if (loop->getInit() == nullptr) return Rewrite().keep_only(whole, body);
  const Span first = program.statement_span(loop->getInit());
  return Rewrite()
      .replace({whole.begin, first.begin}, "{")
      .remove({first.end, body.begin})
      .insert(whole.end, "} @" + std::to_string(whole.begin));
}

bool share_a_variable(const Program& program, const Stmt* left, const Stmt* right) {
  return llvm::any_of(program.all_in<DeclRefExpr>(left), [&](const DeclRefExpr* one) {
    return llvm::any_of(program.all_in<DeclRefExpr>(right),
                        [&](const DeclRefExpr* other) { return one->getDecl() == other->getDecl(); });
  });
}

void shorten_header(const Program& program, const ForStmt* loop, Changes& changes) {
  // Without the step of its counter, the loop would never end.
  if (loop->getInc() != nullptr && loop->getCond() != nullptr &&
      !share_a_variable(program, loop->getInc(), loop->getCond()))
    changes.offer(Risk::full, Rewrite().remove(program.span(loop->getInc())));
  if (isa_and_nonnull<Expr>(loop->getInit())) {
    changes.offer(Risk::high,
                  Rewrite().remove(program.span(loop->getInit())).add(repair_after(program, loop->getInit())));
  }
  if (loop->getInit() == nullptr && loop->getInc() == nullptr && loop->getCond() != nullptr) {
    const Span test = program.span(loop->getCond());
    changes.offer(Risk::cosmetic,
                  Rewrite().replace({program.span(loop).begin, test.begin}, "while (").remove(single_token(test.end)));
  }
}

// a = a, or the call of an empty function that may be inlined.
bool does_nothing(const Program& program, const Stmt* statement) {
  if (const auto* assignment = dyn_cast<BinaryOperator>(statement);
      assignment && assignment->getOpcode() == BO_Assign) {
    const VarDecl* variable = variable_named(assignment->getLHS());
    return variable != nullptr && variable == variable_named(assignment->getRHS()->IgnoreParenImpCasts()) &&
           !variable->getType().isVolatileQualified();
  }
  const auto* call = dyn_cast<CallExpr>(statement);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  const auto* body = callee != nullptr ? dyn_cast_or_null<CompoundStmt>(callee->getBody()) : nullptr;
  return body != nullptr && body->body_empty() && !is_kernel(callee) && !callee->hasAttr<NoInlineAttr>() &&
         llvm::none_of(program.children(call), [&](const Stmt* part) { return has_effects(program, part); });
}

}  // namespace

// a(); b();  ->  a();
void remove_statements(const Program& program, Changes& changes) {
  for (const auto* statement : program.all<Stmt>()) {
    if (!program.is_statement(statement)) continue;
    const bool in_block = isa<CompoundStmt>(program.parent(statement));
    const auto* declaration = dyn_cast<DeclStmt>(statement);
    if (isa<NullStmt>(statement) || (declaration != nullptr && !isa<VarDecl>(*declaration->decl_begin()))) {
      const Span span = program.statement_span(statement);
      const bool label_can_move_on =
          isa<LabelStmt, SwitchCase>(program.parent(statement)) && program.tokens()[span.end] != "}";
      const bool is_used = declaration != nullptr && program.is_cpp() &&
                           program.instances().uses.contains(program.name(*declaration->decl_begin()));
      if (in_block && !is_used) changes.offer(Risk::cosmetic, Rewrite().remove(span));
      if (label_can_move_on) changes.offer(Risk::cosmetic, Rewrite().remove(span).need(span.end));
    } else if (const auto* label = dyn_cast<SwitchCase>(statement)) {
      changes.offer(Risk::full,
                    Rewrite().keep_only(program.statement_span(label), program.statement_span(label->getSubStmt())));
    } else if (declaration == nullptr && !gives_result(program, statement)) {
      changes.offer(does_nothing(program, statement) ? Risk::cosmetic : Risk::full,
                    remove_statement(program, statement).add(repair_after(program, statement)));
    }
  }
}

// if (c) A else B  ->  A, or B, or if (c) A
void keep_one_branch(const Program& program, Changes& changes) {
  for (const auto* choice : program.all<SwitchStmt>()) keep_one_case(program, choice, changes);
  for (const auto* branch : program.all<IfStmt>()) {
    const Span whole = program.statement_span(branch);
    const Span first = program.statement_span(branch->getThen());
    if (branch->getElse() == nullptr) {
      if (would_cut_off_the_rest(program, branch)) continue;
      changes.offer(is_constant(program, branch->getCond()) ? Risk::slight : Risk::high,
                    Rewrite().keep_only(whole, first));
      continue;
    }
    const Span second = program.statement_span(branch->getElse());
    changes.offer(Risk::full, Rewrite().keep_only(whole, first));
    changes.offer(Risk::full, Rewrite().keep_only(whole, second));
    if (!gives_result(program, branch)) {
      changes.offer(Risk::full, Rewrite().remove({first.end, whole.end}).add(repair_after(program, branch->getElse())));
    }
    if (isa<NullStmt>(branch->getThen())) changes.offer(Risk::slight, Rewrite().remove({first.begin, second.begin}));
  }
}

// while (c) { A; break; }  ->  { A; }, and the same for do, for and switch
void unwrap_loops(const Program& program, Changes& changes) {
  for (const auto* control : program.all<Stmt>()) {
    if (const auto* loop = dyn_cast<ForStmt>(control)) {
      changes.offer(Risk::high, unwrap_for(program, loop).add(remove_jumps(program, loop)));
      shorten_header(program, loop, changes);
    } else if (is_loop(control) || isa<SwitchStmt>(control)) {
      const Span body = program.statement_span(bodies_of(control).front());
      changes.offer(runs_once(program, control) ? Risk::slight : Risk::high,
                    remove_jumps(program, control).keep_only(program.statement_span(control), body));
    }
    // do ; while (c);  ->  while (c);
    if (const auto* loop = dyn_cast<DoStmt>(control); loop != nullptr && isa<NullStmt>(loop->getBody())) {
      changes.offer(Risk::cosmetic, Rewrite().remove({program.span(loop).begin, program.token(loop->getWhileLoc())}));
    }
  }
}

// { A }  ->  A;    ({ A });  ->  { A }
void unwrap_blocks(const Program& program, Changes& changes) {
  for (const auto* wrapped : program.all<StmtExpr>()) {
    if (program.is_statement(wrapped))
      changes.offer(Risk::cosmetic,
                    Rewrite().keep_only(program.statement_span(wrapped), program.span(wrapped->getSubStmt())));
  }
  for (const auto* block : program.all<CompoundStmt>()) {
    const Span span = program.span(block);
    if (!program.is_statement(block) || span.size() < 2) continue;
    Rewrite rewrite = Rewrite().keep_only(span, inside(span));
    if (isa<CompoundStmt>(program.parent(block))) {
      changes.offer(Risk::cosmetic, rewrite);
    } else if (block->body_empty()) {
      changes.offer(Risk::cosmetic, Rewrite().replace(span, ";"));
    } else if (block->size() == 1 && !isa<DeclStmt>(block->body_front())) {
      changes.offer(Risk::cosmetic, rewrite.need(span.end - 2));
    }
  }
}

// while (f(x) > 0) A  ->  f(x);
void keep_effects(const Program& program, Changes& changes) {
  for (const auto* call : program.all<CallExpr>()) {
    const Stmt* statement = program.statement_of(call);
    if (statement == nullptr || isa<Expr>(statement) || gives_result(program, statement) || !has_effects(program, call))
      continue;
    const auto* declaration = dyn_cast<DeclStmt>(statement);
    if (declaration != nullptr &&
        llvm::any_of(declaration->decls(), [&](const Decl* declared) { return !program.references(declared).empty(); }))
      continue;
    const Span whole = program.statement_span(statement);
    const Span kept = program.span(call);
    changes.offer(Risk::high, Rewrite()
                                  .remove({whole.begin, kept.begin})
                                  .replace({kept.end, whole.end}, ";")
                                  .add(repair_after(program, statement)));
  }
}

}  // namespace clshrink::passes
