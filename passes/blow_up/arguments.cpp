#include "passes/blow_up/arguments.h"

#include <algorithm>

#include "passes/ast/expression_uses.h"
#include "passes/ast/function_parts.h"

namespace clshrink::passes {

using namespace clang;

Arguments::Arguments(const Program& program) : program_(program), tree_(program.tree()) {
  for (const auto& [caller, calls] : program.instances().functions)
    for (const CallExpr* call : calls)
      if (const FunctionDecl* callee = call->getDirectCallee(); callee != nullptr && callee->isDefined())
        calls_[callee->getDefinition()].push_back(call);
}

std::optional<std::int64_t> Arguments::constant_for(const ParmVarDecl* parameter) const {
  std::optional<std::int64_t> first;
  for (const Expr* argument : given_for(parameter)) {
    Expr::EvalResult value;
    if (argument->isValueDependent() || !argument->EvaluateAsInt(value, tree_)) return std::nullopt;
    if (!first) first = value.Val.getInt().tryExtValue();
  }
  return first;
}

Length Arguments::length_for(const ParmVarDecl* parameter, int depth) const {
  constexpr int max_depth = 8;
  Length length;
  for (const Expr* argument : given_for(parameter)) {
    const Expr* pointer = argument->IgnoreParenCasts();
    while (isa<BinaryOperator>(pointer)) pointer = cast<BinaryOperator>(pointer)->getLHS()->IgnoreParenCasts();
    const auto* array = tree_.getAsConstantArrayType(pointer->getType());
    if (array != nullptr || takes_address(pointer)) {
      if (is_private(pointer))
        length =
            std::max(length, array != nullptr ? Length{array->getZExtSize(), spelling_of_length(pointer)} : Length{1});
    } else if (const auto* outer = dyn_cast_or_null<ParmVarDecl>(variable_named(pointer)); outer && depth < max_depth) {
      length = std::max(length, length_for(outer, depth + 1));
    }
    if (length.value > 0 && depth > 0) break;
  }
  return length;
}

Span Arguments::spelling_of_length(const Expr* array) const {
  const VarDecl* variable = variable_named(array);
  const Tokens& tokens = program_.tokens();
  const Index name = variable != nullptr ? program_.name(variable) : Span::nowhere;
  if (name == Span::nowhere || tokens[name + 1] != "[") return {};
  return inside(tokens.bracketed(name + 1));
}

bool Arguments::is_private(const Expr* pointer) const {
  if (tree_.getLangOpts().OpenCL) return true;  // the parameter's type has said so
  if (takes_address(pointer)) pointer = cast<UnaryOperator>(pointer)->getSubExpr()->IgnoreParenImpCasts();
  while (base_of(pointer) != nullptr) pointer = base_of(pointer)->IgnoreParenImpCasts();
  const VarDecl* variable = variable_named(pointer);
  return variable != nullptr && variable->hasLocalStorage() && !variable->getType()->isPointerType();
}

std::vector<const Expr*> Arguments::given_for(const ParmVarDecl* parameter) const {
  std::vector<const Expr*> arguments;
  const unsigned at = parameter->getFunctionScopeIndex();
  for (const CallExpr* call : calls_.lookup(dyn_cast<FunctionDecl>(parameter->getDeclContext())))
    if (const auto given = arguments_of(call); at < given.size()) arguments.push_back(given[at]);
  return arguments;
}

}  // namespace clshrink::passes
