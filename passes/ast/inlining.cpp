#include "passes/ast/inlining.h"

#include <map>

#include "passes/ast/expression_uses.h"
#include "passes/ast/function_parts.h"
#include "passes/ast/repairs.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// A function's code as it reads at one call.
class Inlining {
 public:
  Inlining(const Program& program, const FunctionDecl* function, const CallExpr* call) : program_(program) {
    for (const auto [parameter, argument] : llvm::zip(function->parameters(), arguments_of(call)))
      bind(parameter, skip_implicit(argument));
  }

  const Insertions& declarations() const { return declarations_; }

  void append(Span code, Insertions& pieces) const {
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
      llvm::append_range(declarations_, Insertions{copy_of(program_.span(parameter)), new_tokens("="),
                                                   copy_of(program_.span(argument)), new_tokens(";")});
    }
  }

  const Program& program_;
  Insertions declarations_;
  std::map<Index, Insertions> arguments_;
};

}  // namespace

Rewrite inline_call(const Program& program, const FunctionDecl* function, const CallExpr* call) {
  // The object has another name at the call.
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  const bool is_lambda = method != nullptr && method->getParent()->isLambda();
  if (!is_lambda && llvm::any_of(program.within(function->getBody()), uses_object)) return Rewrite::impossible();
  const Inlining inlining(program, function, call);
  const Stmt* statement = program.statement_of(call);
  const auto* exit = dyn_cast_or_null<ReturnStmt>(last_statement(function));
  const Expr* value = exit != nullptr ? exit->getRetValue() : nullptr;
  Span body = inside(program.span(function->getBody()));
  if (statement == nullptr || (value != nullptr && returns_of(program, function).size() > 1))
    return Rewrite::impossible();
  if (value == nullptr && statement != call) return Rewrite::impossible();
  if (exit != nullptr) body.end = program.span(exit).begin;

  Insertions before = inlining.declarations();
  if (body.size() > 0) inlining.append(body, before);
  Rewrite rewrite;
  const Span whole = program.statement_span(statement);
  if (value == nullptr) {
    before.insert(before.begin(), new_tokens("{"));
    before.push_back(new_tokens("}"));
    return rewrite.replace(whole, before);
  }
  if (!before.empty() && !isa<CompoundStmt>(program.parent(statement))) {
    before.insert(before.begin(), new_tokens("{"));
    rewrite.insert(whole.end, "}");
  }
  const bool wrapped = needs_parentheses(program, call, value);
  Insertions result = wrapped ? Insertions{new_tokens("(")} : Insertions{};
  inlining.append(program.span(value), result);
  if (wrapped) result.push_back(new_tokens(")"));
  return rewrite.replace(program.span(call), result).replace({whole.begin, whole.begin}, before);
}

}  // namespace clshrink::passes
