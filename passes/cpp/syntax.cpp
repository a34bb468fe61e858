// The rest of C++'s syntax. Whether a change here is valid depends on the instances, so only a parse can tell.
#include "passes/ast/expression_uses.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// Whether an `auto` takes its type from it.
bool is_deduced_from(const Program& program, const Expr* value) {
  const Stmt* user = program.parent(value);
  const VarDecl* variable = first_variable(user);
  const QualType type = isa_and_nonnull<ReturnStmt>(user) ? program.function_of(value)->getDeclaredReturnType()
                        : variable != nullptr             ? variable->getType()
                                                          : QualType();
  return !type.isNull() && type->getContainedDeducedType() != nullptr;
}

}  // namespace

// T f(T a) {...}  ->  T f(T a);    static T x = f(y);  ->  static T x;
void remove_definitions(const Program& program, Changes& changes) {
  const Tokens& tokens = program.tokens();
  if (program.tree().getLangOpts().OpenCL) return;                         // where a program is one file
  const bool has_kernel = llvm::any_of(program.definitions(), is_kernel);  // which needs all that it calls
  for (const FunctionDecl* function : program.definitions()) {
    const Span item = tokens.item_at(program.name(function));
    Span definition{program.span(function->getBody()).begin, item.end};
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
      for (const CXXCtorInitializer* initialiser : constructor->inits())
        if (initialiser->isWritten())
          definition.begin = std::min(definition.begin, program.span(initialiser->getSourceRange()).begin - 1);
    }
    if (!(has_kernel && runs_on_device(function)) &&
        function->getDeclaredReturnType()->getContainedDeducedType() == nullptr)
      changes.offer(Risk::full, function->isFirstDecl() ? Rewrite().replace(definition, ";") : Rewrite().remove(item));
  }
  for (const auto* variable : program.all<VarDecl>()) {
    if (variable->isFileVarDecl() && !variable->isFirstDecl())
      changes.offer(Risk::full, Rewrite().remove(tokens.item_at(program.name(variable))));
  }
}

// [[nodiscard]] static constexpr auto f(int a = 1) noexcept(b) -> T  ->  auto f(int a)
void remove_specifiers(const Program& program, Changes& changes) {
  static const std::map<std::string_view, Risk> risks{
      {"constexpr", Risk::slight},    {"noexcept", Risk::cosmetic},        {"explicit", Risk::cosmetic},
      {"override", Risk::cosmetic},   {"final", Risk::cosmetic},           {"virtual", Risk::moderate},
      {"mutable", Risk::cosmetic},    {"alignas", Risk::moderate},         {"public", Risk::cosmetic},
      {"__host__", Risk::cosmetic},   {"__forceinline__", Risk::slight},   {"__noinline__", Risk::moderate},
      {"__restrict__", Risk::slight}, {"__launch_bounds__", Risk::slight}, {"__cluster_dims__", Risk::moderate},
      {"__align__", Risk::moderate},  {"__shared__", Risk::high}};
  const Tokens& tokens = program.tokens();
  for (Index token = 0; token < tokens.size(); ++token) {
    if (tokens[token] == "[" && tokens[token + 1] == "[")
      changes.offer(Risk::cosmetic, Rewrite().remove(tokens.bracketed(token)));
    if (tokens[token] == "::" && !is_word(tokens[token - 1]) && tokens[token - 1] != ">" && tokens[token - 1] != ")")
      changes.offer(Risk::cosmetic, Rewrite().remove(single_token(token)));
    if (tokens[token] == "__host__" && tokens[token + 1] == "__device__")
      changes.offer(Risk::high, Rewrite().remove({token, token + 2}));
    const auto known = risks.find(tokens[token]);
    if (known == risks.end() || tokens[token + 1] == ":" || tokens[token - 1] == "if") continue;
    changes.offer(known->second,
                  Rewrite().remove({token, tokens[token + 1] == "(" ? tokens.bracketed(token + 1).end : token + 1}));
  }
  for (const auto* function : program.all<FunctionDecl>()) {
    const auto* type = function->getType()->getAs<FunctionProtoType>();
    if (type != nullptr && type->hasTrailingReturn() && function->doesThisDeclarationHaveABody() &&
        function->getFunctionTypeLoc()) {
      const Span result = tokens.balanced(program.span(function->getFunctionTypeLoc().getReturnLoc().getSourceRange()));
      changes.offer(Risk::slight, Rewrite().remove({result.begin - 1, result.end}));
    }
    if (const Expr* clause = function->getTrailingRequiresClause()) {
      const Span condition = program.span(clause->getSourceRange());
      changes.offer(Risk::slight, Rewrite().remove({condition.begin - 1, condition.end}));
    }
  }
}

// f(make<T>(a, b))  ->  f({}), or f(0);    auto x = f();  ->  f();
void replace_objects(const Program& program, Changes& changes) {
  for (const auto* expression : program.all<Expr>()) {
    const QualType type = expression->getType();
    const Span span = program.span(expression);
    const auto* call = dyn_cast_or_null<CallExpr>(program.parent(expression));
    if (type.isNull() || span.size() < 2 || is_discarded(program, expression) ||
        (call != nullptr && skip_implicit(call->getCallee()) == expression))
      continue;
    if (type->isDependentType() || type->isPointerType()) changes.offer(Risk::full, Rewrite().replace(span, "0"));
    if ((type->isDependentType() || type->isRecordType()) && !is_deduced_from(program, expression))
      changes.offer(Risk::full, Rewrite().replace(span, "{ }"));
    if (type->isRecordType() && !type->isDependentType()) {
      const std::string name = spell_in_full(program.tree(), type.getUnqualifiedType());
      if (!name.empty()) changes.offer(Risk::high, Rewrite().replace(span, name + " { }"));
    }
  }
  for (const auto* variable : program.all<VarDecl>()) {
    const Span value = program.span(variable->getInit());
    if (!value.valid() || program.tokens()[value.begin - 1] != "=") continue;
    if ((variable->getType()->isRecordType() || variable->getType()->isDependentType()) &&
        !is_deduced_from(program, variable->getInit()))
      changes.offer(Risk::full, Rewrite().remove({value.begin - 1, value.end}));
    const DeclStmt* declaration = program.declaration_of(variable);
    if (declaration != nullptr && (isa<DecompositionDecl>(variable) || program.references(variable).empty()))
      changes.offer(Risk::moderate, Rewrite().remove({program.span(declaration).begin, value.begin}));
  }
}

// f<a, b>(c, d)  ->  f(c, d), or f<a>(c, d), or f<a, b>(d);    a::b  ->  b
void shorten_lists(const Program& program, Changes& changes) {
  const Tokens& tokens = program.tokens();
  for (Index token = 0; token < tokens.size(); ++token) {
    const Span angles = tokens.angle_bracketed(token);
    changes.offer(Risk::high, Rewrite().remove({tokens[token - 1] == "template" ? token - 1 : token, angles.end}));
    if (is_word(tokens[token]) && tokens[token + 1] == "::")
      changes.offer(Risk::slight, Rewrite().remove({token, token + 2}));
    for (const Span element :
         tokens.elements_of(tokens[token] == "(" || tokens[token] == "[" ? tokens.bracketed(token) : angles))
      changes.offer(Risk::full, remove_element(tokens, element));
  }
}

}  // namespace clshrink::passes
