// Classes, and the towers of them that libraries build.
#include "passes/ast/function_parts.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// struct S { int f(int a) { return a; } };  s.f(1)  ->  int f(int a) { return a; }  struct S {};  f(1)
Rewrite make_free_function(const Program& program, const CXXMethodDecl* method) {
  if (method->getIdentifier() == nullptr || method->isOutOfLine() || method->getParent()->isDependentContext() ||
      llvm::any_of(program.within(method->getBody()), uses_object))
    return Rewrite::impossible();
  const Tokens& tokens = program.tokens();
  const Span item = tokens.item_at(program.name(method));
  const Index before_class = tokens.item_at(program.name(method->getParent())).begin;
  const Span head{item.begin, tokens.bracketed(program.name(method) + 1).end};
  Rewrite rewrite = Rewrite().remove(item).replace({before_class, before_class},
                                                   {copy_of(head), copy_of(program.span(method->getBody()))});
  for (const Stmt* use : program.references(method))
    rewrite.remove({program.span(use).begin, program.token(llvm::cast<Expr>(use)->getExprLoc())});
  return rewrite;
}

// struct S : A, B {...}  ->  struct S {...}, or struct S : B {...};    class S { public: ... }  ->  struct S {...}
void simplify_head(const Program& program, const CXXRecordDecl* record, Changes& changes) {
  if (record->getNumBases() > 0) {
    const Span bases{program.span(record->bases_begin()->getSourceRange()).begin - 1,
                     program.token(record->getBraceRange().getBegin())};
    changes.offer(Risk::high, Rewrite().remove(bases));
    if (record->getNumBases() > 1 && bases.valid()) {
      for (const Span base : program.tokens().elements_of({bases.begin, bases.end + 1}))
        changes.offer(Risk::high, remove_element(program.tokens(), base));
    }
  }
  Rewrite rewrite;
  if (record->isClass()) rewrite.replace(single_token(program.token(record->getInnerLocStart())), "struct");
  for (const Decl* member : record->decls()) {
    if (isa<AccessSpecDecl>(member)) rewrite.remove(program.span(member));
  }
  changes.offer(Risk::cosmetic, rewrite);
}

// S(int a) : x(a), y(1) {}  ->  S(int a) : x(a) {}
Rewrite remove_initialiser(const Program& program, const CXXCtorInitializer* initialiser) {
  Span span = initialiser->isWritten() ? program.span(initialiser->getSourceRange()) : Span{};
  if (span.valid()) program.tokens()[span.end] == "," ? ++span.end : --span.begin;
  return Rewrite().remove(span);
}

// The "typename A<T>::" of "typename A<T>::B". It is empty if the name stands alone.
Span qualifier_of(const Tokens& tokens, Index name) {
  if (tokens[name - 1] != "::") return {name, name};
  Index first = name - 2;
  if (tokens[first] == ">") {
    while (first > 1 && tokens[first] != ";" && tokens.angle_bracketed(first).end != name - 1) --first;
    --first;
  }
  return {tokens[first - 1] == "typename" ? first - 1 : first, name};
}

}  // namespace

void simplify_classes(const Program& program, Changes& changes) {
  for (const auto* record : program.all<CXXRecordDecl>()) {
    if (record->isThisDeclarationADefinition()) simplify_head(program, record, changes);
  }
  for (const auto* method : program.all<CXXMethodDecl>()) {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(method)) {
      for (const CXXCtorInitializer* initialiser : constructor->inits())
        changes.offer(Risk::full, remove_initialiser(program, initialiser));
    }
    if (method->doesThisDeclarationHaveABody()) changes.offer(Risk::slight, make_free_function(program, method));
  }
}

// struct A { struct B {}; };  A::B b;  ->  struct B {};  struct A {};  B b;
void lift_nested_classes(const Program& program, Changes& changes) {
  const Tokens& tokens = program.tokens();
  for (const auto* inner : program.all<TagDecl>()) {
    const auto* outer = dyn_cast<CXXRecordDecl>(inner->getLexicalDeclContext());
    if (outer == nullptr || inner->getIdentifier() == nullptr || !inner->isThisDeclarationADefinition()) continue;
    const Span item = tokens.item_at(program.name(inner));
    const Index before_outer = tokens.item_at(program.name(outer)).begin;
    Rewrite rewrite = Rewrite().remove(item).replace({before_outer, before_outer}, {copy_of(item)});
    for (const Index mention : program.mentions(inner->getName())) rewrite.remove(qualifier_of(tokens, mention));
    changes.offer(Risk::slight, rewrite);
  }
}

// struct S { int f(int); };  int S::f(int a) {...}  ->  struct S { int f(int a) {...} };    and the same for a class
void move_definitions_into_classes(const Program& program, Changes& changes) {
  const auto from_parameters_on = [&](const FunctionDecl* function) {
    const FunctionTypeLoc type = function->getFunctionTypeLoc();
    return type ? Span{program.token(type.getLParenLoc()), program.tokens().item_at(program.name(function)).end}
                : Span{};
  };
  for (const FunctionDecl* method : program.definitions()) {
    if (!isa<CXXMethodDecl>(method) || method->isFirstDecl()) continue;
    changes.offer(Risk::slight,
                  Rewrite()
                      .replace(from_parameters_on(method->getFirstDecl()), {copy_of(from_parameters_on(method))})
                      .remove(program.tokens().item_at(program.name(method))));
  }
  for (const auto* inner : program.all<TagDecl>()) {
    if (inner->getQualifier() == nullptr || inner->isFirstDecl() || !inner->getDeclContext()->isRecord()) continue;
    const Span definition = program.tokens().item_at(program.name(inner));
    const Insertions pieces{copy_of(single_token(program.token(inner->getInnerLocStart()))),
                            copy_of({program.name(inner), definition.end})};
    const Span declaration{program.token(inner->getFirstDecl()->getInnerLocStart()),
                           program.tokens().item_at(program.name(inner->getFirstDecl())).end};
    changes.offer(Risk::slight, Rewrite().replace(declaration, pieces).remove(definition));
  }
}

}  // namespace clshrink::passes
