// A switch as a chain of ifs, and back.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "passes/ast/expression_uses.h"
#include "passes/fix/refactorings.h"

namespace clshrink::passes {

using namespace clang;

namespace {

const Stmt* final_statement(const Stmt* node) {
  while (isa<SwitchCase>(node) || (isa<CompoundStmt>(node) && !node->children().empty()))
    node = isa<SwitchCase>(node) ? cast<SwitchCase>(node)->getSubStmt() : cast<CompoundStmt>(node)->body_back();
  return node;
}

// "case 1: case 2:"  ->  "if (choice == 1 || choice == 2) {". Gives the number of labels, or 0 if it cannot be done.
std::size_t replace_labels(const UserSource& source, const SwitchCase* first, const std::string& name, QualType type,
                           bool is_first, bool is_last, SourceEdits& edits) {
  std::vector<std::string> tests;
  std::size_t count = 0;
  for (const SwitchCase* label = first; label != nullptr; label = dyn_cast<SwitchCase>(label->getSubStmt()), ++count) {
    if (label != first) edits.remove(source.span({label->getKeywordLoc(), label->getColonLoc()}));
    const auto* valued = dyn_cast<CaseStmt>(label);
    if (valued == nullptr) continue;
    const std::string value = source[source.span(valued->getLHS())];
    if (value.empty() || valued->caseStmtIsGNURange()) return 0;
    const Expr* constant = valued->getLHS()->IgnoreImplicit();
    const bool is_simple = isa<IntegerLiteral, DeclRefExpr>(constant) && same_type(constant->getType(), type) &&
                           !source.configuration.may_change(constant);
    tests.push_back(is_simple ? fmt::format("{} == {}", name, value)
                              : fmt::format("{} == ({})({})", name, source.declaration(type), value));
  }
  const bool has_default = tests.size() < count;
  if (has_default && (is_first || !is_last)) return 0;
  const std::string test = has_default ? "" : fmt::format("if ({}) ", fmt::join(tests, " || "));
  edits.replace(source.span({first->getKeywordLoc(), first->getColonLoc()}), (is_first ? "" : "} else ") + test + "{");
  return count;
}

// The two sides of "x == 3", if x can be the subject of a switch.
const BinaryOperator* equality_in(const UserSource& source, const Stmt* node) {
  const auto* branch = dyn_cast_or_null<IfStmt>(node);
  const auto* test = branch != nullptr ? dyn_cast<BinaryOperator>(branch->getCond()->IgnoreParenImpCasts()) : nullptr;
  if (test == nullptr || test->getOpcode() != BO_EQ || source.configuration.may_change(test)) return nullptr;
  const ASTContext& tree = source.program.tree();
  const QualType own = test->getLHS()->IgnoreImplicit()->getType();
  const bool fits =
      own->isIntegerType() && !test->getLHS()->HasSideEffects(tree) && test->getRHS()->isIntegerConstantExpr(tree) &&
      same_type(tree.isPromotableIntegerType(own) ? tree.getPromotedIntegerType(own) : own, test->getLHS()->getType());
  return fits && source.span(test->getLHS()).valid() && source.span(test->getRHS()).valid() ? test : nullptr;
}

}  // namespace

// switch (x) { case 1: a(); break; default: b(); }  ->  { const int choice = (x); if (choice == 1) { a(); } else { b();
// } }
SourceEdits switch_to_if(const UserSource& source, const SwitchStmt* choice) {
  const auto* body = dyn_cast<CompoundStmt>(choice->getBody());
  if (body == nullptr || body->body_empty() || !isa<SwitchCase>(body->body_front()) || !source.is_plain(choice) ||
      source.configuration.may_change(choice->getCond()))
    return {};
  const QualType type = choice->getCond()->getType().getUnqualifiedType();
  const std::string name =
      source.unused_name({fmt::format("choice{}", source.break_target(choice) != nullptr ? "_within" : "")});
  SourceEdits edits(source);
  edits.replace(source.span(choice->getSwitchLoc()), fmt::format("{{ const {} =", source.declaration(type, name)))
      .replace(source.span(body->getLBracLoc()), ";")
      .replace(source.span(body->getRBracLoc()), "} }");

  std::size_t labels = 0;
  std::set<const Stmt*> closing_breaks;
  for (const auto* at = body->body_begin(); at != body->body_end(); ++at) {
    if (const auto* label = dyn_cast<SwitchCase>(*at)) {
      const bool is_last = std::none_of(at + 1, body->body_end(), llvm::IsaPred<SwitchCase>);
      labels += replace_labels(source, label, name, type, at == body->body_begin(), is_last, edits);
    }
    const bool is_end = at + 1 == body->body_end();
    const Stmt* last = final_statement(*at);
    if (isa<DeclStmt>(*at)) return {};
    if (!is_end && !isa<SwitchCase>(at[1])) continue;
    if (!is_end && !isa<BreakStmt, ContinueStmt, ReturnStmt>(last)) return {};
    if (isa<BreakStmt>(last) && closing_breaks.insert(last).second) edits.remove(source.statement(last));
  }
  for (const SwitchCase* label = choice->getSwitchCaseList(); label != nullptr; label = label->getNextSwitchCase())
    --labels;
  const auto leaves_early = [&](const Stmt* node) {
    return isa<BreakStmt>(node) && source.break_target(node) == choice && !closing_breaks.contains(node);
  };
  const bool is_spelt_out =
      choice->getSwitchLoc().isFileID() && body->getLBracLoc().isFileID() && body->getRBracLoc().isFileID();
  return is_spelt_out && labels == 0 && llvm::none_of(source.program.within(choice), leaves_early) ? edits
                                                                                                   : SourceEdits();
}

// if (x == 1) a(); else if (x == 2) b(); else c();  ->  switch (x) { case 1: a(); break; case 2: b(); break; default:
// c(); }
SourceEdits if_to_switch(const UserSource& source, const IfStmt* first) {
  const Program& program = source.program;
  const BinaryOperator* first_test = equality_in(source, first);
  const auto* outer = dyn_cast_or_null<IfStmt>(program.parent(first));
  if (first_test == nullptr || (equality_in(source, outer) != nullptr && outer->getElse() == first)) return {};
  const std::string subject = source[source.span(first_test->getLHS())];

  SourceEdits edits(source);
  std::set<std::int64_t> values;
  const IfStmt* previous = nullptr;
  for (const Stmt* next = first; const BinaryOperator* test = equality_in(source, next); next = previous->getElse()) {
    const std::int64_t value = test->getRHS()->EvaluateKnownConstInt(program.tree()).getExtValue();
    if (source[source.span(test->getLHS())] != subject || !values.insert(value).second) break;
    const SourceLocation from = previous != nullptr ? previous->getElseLoc() : first->getIfLoc();
    previous = cast<IfStmt>(next);
    edits.replace(source.span({from, previous->getRParenLoc()}),
                  fmt::format("{} case {}:", next == first ? "switch (" + subject + ") {" : "break;",
                              source[source.span(test->getRHS())]));
  }
  if (previous->getElse() != nullptr) edits.replace(source.span(previous->getElseLoc()), "break; default:");
  const auto belongs_outside = [&](const Stmt* node) {
    return isa<BreakStmt, SwitchCase>(node) && source.break_target(node) == source.break_target(first);
  };
  if (values.size() < 2 || !source.is_plain(first) || llvm::any_of(program.within(first), belongs_outside)) return {};
  return edits.insert(source.statement(first).end, " }");
}

}  // namespace clshrink::passes
