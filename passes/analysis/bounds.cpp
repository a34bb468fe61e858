#include "passes/analysis/bounds.h"

#include <set>

namespace clshrink::passes {

using namespace clang;

namespace {

const Expr* bound_of(const Stmt* node) {
  const auto* loop = dyn_cast<ForStmt>(node);
  const auto* test = loop != nullptr ? dyn_cast_or_null<BinaryOperator>(skip_implicit(loop->getCond())) : nullptr;
  if (test == nullptr || (test->getOpcode() != BO_LT && test->getOpcode() != BO_LE) || test->containsErrors())
    return nullptr;
  return test->getRHS()->getType()->isIntegerType() ? test->getRHS() : nullptr;
}

// Whether the optimiser can work a value out, even through variables that are not const. Adds the initialisers that it
// goes through.
bool folds(const Program& program, const Stmt* value, std::set<const Expr*>& initialisers) {
  return llvm::all_of(program.all_in<DeclRefExpr>(value), [&](const DeclRefExpr* name) {
    const VarDecl* variable = variable_named(name);
    if (variable == nullptr || variable->getInit() == nullptr) return isa<EnumConstantDecl>(name->getDecl());
    return !initialisers.insert(variable->getInit()).second || folds(program, variable->getInit(), initialisers);
  });
}

}  // namespace

const Expr* constant_bound(const Program& program, const Stmt* node) {
  const Expr* bound = bound_of(node);
  return bound != nullptr && bound->isEvaluatable(program.tree()) ? bound : nullptr;
}

std::vector<ArraySize> array_sizes(const Program& program) {
  std::vector<ArraySize> sizes;
  for (const auto* named : program.all<NamedDecl>()) {
    QualType type;
    if (const auto* value = dyn_cast<ValueDecl>(named)) type = value->getType();
    if (const auto* alias = dyn_cast<TypedefDecl>(named)) type = alias->getUnderlyingType();
    Index next = single_token(program.name(named)).end;
    while (!type.isNull() && program.tokens()[next] == "[" && program.tokens().bracketed(next).valid()) {
      const ConstantArrayType* array = program.tree().getAsConstantArrayType(type);
      if (array == nullptr) break;
      sizes.push_back({program.tokens().bracketed(next), array->getZExtSize()});
      next = sizes.back().brackets.end;
      type = array->getElementType();
    }
  }
  return sizes;
}

std::vector<Index> counts_in(const Program& program) {
  std::vector<Index> counts;
  for (const auto& [brackets, elements] : array_sizes(program)) {
    if (brackets.size() == 3) counts.push_back(brackets.begin + 1);
  }
  for (const auto* loop : program.all<ForStmt>()) {
    const Span bound = program.span(constant_bound(program, loop));
    if (bound.size() == 1) counts.push_back(bound.begin);
  }
  llvm::erase_if(counts, [&](Index token) { return is_word(program.tokens()[token]); });
  return counts;
}

void mark_enlarging(const Program& program, std::vector<Change>& changes) {
  std::vector<Span> guarded(program.tokens().size() + 1);  // for each token, the code around it that counts
  const auto guard = [&](Span span, Index opening_tokens) {
    for (Index token = span.begin + opening_tokens; span.valid() && token < span.end; ++token) guarded[token] = span;
  };
  for (const ArraySize& size : array_sizes(program)) guard(size.brackets, 1);
  for (const auto* loop : program.all<ForStmt>()) {
    std::set<const Expr*> initialisers;
    if (bound_of(loop) == nullptr ||
        !(folds(program, bound_of(loop), initialisers) || constant_bound(program, loop) != nullptr))
      continue;
    guard(program.tokens().bracketed(program.token(loop->getLParenLoc())), 1);
    for (const Expr* initialiser : initialisers) guard(program.span(initialiser), 0);
  }
  for (const Index count : counts_in(program)) guarded[count] = {};
  for (Change& change : changes) {
    const auto is_guarded = [&](const Edit& edit) { return guarded[edit.span.begin].holds(edit.span); };
    change.may_enlarge = change.risk > Risk::slight && llvm::any_of(change.edits, is_guarded);
  }
}

}  // namespace clshrink::passes
