// Expressions.
#include <llvm/ADT/StringExtras.h>

#include "passes/analysis/bounds.h"
#include "passes/ast/expression_uses.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

bool can_be_replaced(const Program& program, const Expr* expression) {
  return program.span(expression).size() > 1 && !isa<InitListExpr, DesignatedInitExpr>(expression);
}

// A constant there is a branch or a loop unwrapped, or else a loop that never ends.
bool is_condition(const Program& program, const Expr* expression) {
  const Stmt* user = user_of(program, expression);
  return (isa_and_nonnull<IfStmt>(user) || is_loop(user)) && !is_discarded(program, expression);
}

// Offers the nearest expressions within `inner` that can stand in the place of `whole`.
void offer_operands(const Program& program, const Expr* whole, const Stmt* inner, int depth, Changes& changes) {
  constexpr int deepest = 4;
  constexpr std::size_t max_operands = 16;
  for (const Stmt* child : llvm::ArrayRef(program.children(inner)).take_front(max_operands)) {
    const auto* operand = dyn_cast<Expr>(child);
    if (operand == nullptr || operand->getType().isNull() || operand->getType()->isFunctionType()) continue;
    const bool is_worth_keeping = !is_discarded(program, whole) || has_effects(program, operand);
    if (isa<InitListExpr, ParenExpr>(operand) || !is_worth_keeping || !fits(program, whole, operand->getType()) ||
        (is_assigned(program, whole) && !operand->isLValue())) {
      if (depth < deepest) offer_operands(program, whole, operand, depth + 1, changes);
      continue;
    }
    const Span outer = program.span(whole);
    const Span kept = program.span(operand);
    if (!outer.holds(kept) || (is_condition(program, whole) && is_constant(program, operand))) continue;
    if (!needs_parentheses(program, whole, operand) || isa<BinaryOperator, ConditionalOperator>(whole)) {
      changes.offer(Risk::high, Rewrite().keep_only(outer, kept));
    } else if (outer.size() > kept.size() + 2) {
      changes.offer(Risk::high, Rewrite().replace({outer.begin, kept.begin}, "(").replace({kept.end, outer.end}, ")"));
    }
  }
}

const ParmVarDecl* parameter_for(const Program& program, const Expr* place) {
  const FunctionDecl* function = program.function_of(place);
  if (function == nullptr) return nullptr;
  for (const ParmVarDecl* parameter : function->parameters()) {
    const bool can_be_assigned = !parameter->getType().isConstQualified() || !is_assigned(program, place);
    if (!program.references(parameter).empty() && can_be_assigned && fits(program, place, parameter->getType()))
      return parameter;
  }
  return nullptr;
}

bool is_zero(const Expr* expression) {
  const auto* literal = dyn_cast<IntegerLiteral>(skip_implicit(expression));
  return literal != nullptr && literal->getValue() == 0;
}

}  // namespace

// a + f(b)  ->  a, or f(b);    f(b)  ->  b
void keep_operands(const Program& program, Changes& changes) {
  for (const auto* expression : program.all<Expr>()) {
    const auto* parentheses = dyn_cast<ParenExpr>(expression);
    if (parentheses != nullptr && !needs_parentheses(program, parentheses, parentheses->getSubExpr())) continue;
    if (can_be_replaced(program, expression)) offer_operands(program, expression, expression, 1, changes);
  }
}

// a[i] * b  ->  a new parameter, a parameter that is there, or a constant
// The optimiser folds a constant, and the failure may go with it. It cannot see through a kernel's parameter.
void replace_by_values(const Program& program, Changes& changes) {
  constexpr Index new_parameter_tokens = 4;
  for (const auto* expression : program.all<Expr>()) {
    if (!can_be_replaced(program, expression) || is_discarded(program, expression) || is_assigned(program, expression))
      continue;
    if (isa_and_nonnull<ParenExpr>(program.parent(expression))) continue;
    const Span span = program.span(expression);
    const FunctionDecl* function = program.function_of(expression);
    if (function != nullptr && span.size() > new_parameter_tokens - (function->param_empty() ? 1 : 0) &&
        program.calls(function).empty()) {
      const std::string name = "$" + std::to_string(span.begin) + "_" + std::to_string(span.end);
      changes.offer(Risk::moderate, add_parameter(program, function, expression->getType(), name).replace(span, name));
    }
    if (const ParmVarDecl* parameter = parameter_for(program, expression)) {
      changes.offer(Risk::high, Rewrite().replace(span, parameter->getName().str()).need(program.name(parameter)));
    }
    if (!is_condition(program, expression))
      changes.offer(Risk::full, Rewrite().replace(span, constant_for(program, expression)));
  }
}

// (a)  ->  a;    *&a  ->  a;    1 ? a : b  ->  a;    p[0]  ->  *p;    p[i]  ->  *p;    a += 1  ->  ++a
void simplify_notation(const Program& program, Changes& changes) {
  for (const auto* parentheses : program.all<ParenExpr>()) {
    if (needs_parentheses(program, parentheses, parentheses->getSubExpr())) continue;
    changes.offer(Risk::cosmetic,
                  Rewrite().keep_only(program.span(parentheses), program.span(parentheses->getSubExpr())));
  }
  for (const auto* load : program.all<UnaryOperator>()) {
    const auto* address = dyn_cast<UnaryOperator>(skip_implicit(load->getSubExpr()));
    if (load->getOpcode() != UO_Deref || !takes_address(address)) continue;
    changes.offer(Risk::cosmetic, Rewrite().keep_only(program.span(load), program.span(address->getSubExpr())));
  }
  for (const auto* choice : program.all<ConditionalOperator>()) {
    const auto* condition = dyn_cast<IntegerLiteral>(choice->getCond()->IgnoreParenImpCasts());
    if (condition == nullptr) continue;
    const Expr* taken = condition->getValue().isZero() ? choice->getFalseExpr() : choice->getTrueExpr();
    if (same_type(taken->IgnoreImpCasts()->getType(), choice->getType()))
      changes.offer(Risk::cosmetic, Rewrite().keep_only(program.span(choice), program.span(taken)));
  }
  for (const auto* sum : program.all<CompoundAssignOperator>()) {
    const Span whole = program.span(sum), target = program.span(sum->getLHS());
    if (sum->getOpcode() == BO_AddAssign && program.tokens()[whole.end - 1] == "1" && whole.size() == target.size() + 2)
      changes.offer(Risk::cosmetic, Rewrite().insert(whole.begin, "++").remove({target.end, whole.end}));
  }
  for (const auto* element : program.all<ArraySubscriptExpr>()) {
    const Span whole = program.span(element);
    const Span index{program.span(element->getLHS()).end, whole.end};
    const Risk risk = is_zero(element->getRHS()) ? Risk::cosmetic : Risk::full;
    const Stmt* outer = program.parent(element);
    if (element->getLHS()->getType()->isExtVectorType()) continue;
    if (base_of(outer) == element && isa<MemberExpr, ExtVectorElementExpr>(outer)) {
      changes.offer(risk, Rewrite().replace({index.begin, index.end + 1}, "->"));
    } else if (base_of(outer) != element && !is_postfix(outer)) {
      const Span first = single_token(whole.begin);
      changes.offer(risk, Rewrite().replace(first, {new_tokens("*"), copy_of(first)}).remove(index));
    }
  }
}

// t[(31 + 1) * 2]  ->  t[64]
void fold_constants(const Program& program, Changes& changes) {
  for (const auto& [brackets, size] : array_sizes(program)) {
    if (brackets.size() > 3)
      changes.offer(Risk::cosmetic, Rewrite().replace({brackets.begin + 1, brackets.end - 1}, std::to_string(size)));
  }
  for (const auto* sum : program.all<BinaryOperator>()) {
    // The operands go first, or a long sum would be evaluated once for each term.
    const auto is_literal = [](const Expr* operand) { return isa<IntegerLiteral>(operand->IgnoreParenImpCasts()); };
    if (!is_literal(sum->getLHS()) || !is_literal(sum->getRHS()) || !is_constant(program, sum)) continue;
    const llvm::APSInt value = sum->EvaluateKnownConstInt(program.tree());
    if (!value.isNegative())
      changes.offer(Risk::cosmetic, Rewrite().replace(program.span(sum), llvm::toString(value, 10)));
  }
}

// t[1000]  ->  t[1], t[500], t[750]: repeated, this bisects the size or the loop's bound
// That saves no token, and uses up room that a cut may need, so these go alone, and a small count is only halved.
void lower_counts(const Program& program, Changes& changes) {
  constexpr std::uint64_t large = 1000;
  for (const Index token : counts_in(program)) {
    const std::uint64_t value = std::strtoull(std::string(program.tokens()[token]).c_str(), nullptr, 0);
    const auto offer = [&](Risk risk, std::uint64_t lower) {
      changes.offer_alone(risk, Rewrite().replace(single_token(token), std::to_string(lower)));
    };
    if (value > 1) offer(Risk::full, 1);
    if (value > 3) offer(Risk::high, value / 2);
    if (value >= large) offer(Risk::moderate, value - value / 4);
  }
}

// 2.71828f  ->  3.f, since a long number may be a secret, and is seldom the cause
void shorten_numbers(const Program& program, Changes& changes) {
  constexpr Index longest_plain_number = 4;
  for (const auto* number : program.all<Expr>()) {
    const Span span = program.span(number);
    if (isa<IntegerLiteral, FloatingLiteral>(number) && span.size() == 1 && !is_word(program.tokens()[span.begin]) &&
        program.tokens()[span.begin].size() > longest_plain_number) {
      changes.offer(Risk::moderate, Rewrite().replace(span, number->getType()->isFloatingType()
                                                                ? "3" + constant_of(number->getType()).substr(1)
                                                                : "3"));
    }
  }
}

}  // namespace clshrink::passes
