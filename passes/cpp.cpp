// C++ for OpenCL. Methods and overloads are cut as functions are; these passes turn the rest into plain OpenCL C.
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/StringExtras.h>

#include "passes/ast/expression_uses.h"
#include "passes/ast/inlining.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// From a '<' to just past its '>'.
Span angle_brackets(const Tokens& tokens, Index opening) {
  int depth = 0;
  for (Index token = opening; tokens[opening] == "<" && token < tokens.size() && tokens[token] != ";"; ++token) {
    depth += tokens[token] == "<" ? 1 : tokens[token] == ">" ? -1 : tokens[token] == ">>" ? -2 : 0;
    if (depth <= 0) return depth == 0 ? Span{opening, token + 1} : Span{};
  }
  return {};
}

std::string spell_argument(const TemplateArgument& argument) {
  if (argument.getKind() == TemplateArgument::Integral) return llvm::toString(argument.getAsIntegral(), 10);
  return argument.getKind() == TemplateArgument::Type ? spell(argument.getAsType()) : "";
}

Rewrite instantiate(const Program& program, const TemplateDecl* generic, const TemplateArgumentList& arguments) {
  const Tokens& tokens = program.tokens();
  const Span header = program.span(generic->getTemplateParameters()->getSourceRange());
  const Span whole = program.span(generic);
  Rewrite rewrite = Rewrite().remove(header);
  for (const auto [parameter, argument] : llvm::zip(*generic->getTemplateParameters(), arguments.asArray())) {
    for (const Index mention : program.mentions(parameter->getName())) {
      if (mention >= header.end && mention < whole.end)
        rewrite.replace(single_token(mention), spell_argument(argument));
    }
  }
  for (const Index use : program.uses_of(generic->getTemplatedDecl())) {
    if (tokens[use + 1] == "<") rewrite.remove(angle_brackets(tokens, use + 1));
  }
  return rewrite;
}

// struct S { int f(int a) { return a; } };  s.f(1)  ->  int f(int a) { return a; }  struct S {};  f(1)
Rewrite make_free_function(const Program& program, const CXXMethodDecl* method) {
  const auto uses_object = [](const Stmt* node) {
    const auto* member = dyn_cast<MemberExpr>(node);
    return isa<CXXThisExpr>(node) || (member != nullptr && member->isImplicitAccess());
  };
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

// struct S : A, B { ... }  ->  struct S { ... };    class S { public: ... }  ->  struct S { ... }
void simplify_head(const Program& program, const CXXRecordDecl* record, Changes& changes) {
  if (record->getNumBases() > 0) {
    const Index colon = program.span(record->bases_begin()->getSourceRange()).begin - 1;
    changes.offer(Risk::high, Rewrite().remove({colon, program.token(record->getBraceRange().getBegin())}));
  }
  Rewrite rewrite;
  if (record->isClass()) rewrite.replace(single_token(program.token(record->getInnerLocStart())), "struct");
  for (const Decl* member : record->decls()) {
    if (isa<AccessSpecDecl>(member)) rewrite.remove(program.span(member));
  }
  changes.offer(Risk::cosmetic, rewrite);
}

// S(int a) : x(a), y(1) {}  ->  S(int a) : x(a) {}
void remove_member_initialisers(const Program& program, const CXXConstructorDecl* constructor, Changes& changes) {
  for (const CXXCtorInitializer* initialiser : constructor->inits()) {
    Span span = initialiser->isWritten() ? program.span(initialiser->getSourceRange()) : Span{};
    if (!span.valid()) continue;
    program.tokens()[span.end] == "," ? ++span.end : --span.begin;
    changes.offer(Risk::full, Rewrite().remove(span));
  }
}

}  // namespace

// namespace n { A }  n::f();  ->  A  f();
void unwrap_namespaces(const Program& program, Changes& changes) {
  const Tokens& tokens = program.tokens();
  for (const auto* space : program.all<NamespaceDecl>()) {
    if (!space->isFirstDecl()) continue;
    Rewrite rewrite;
    for (const NamespaceDecl* part : space->redecls()) {
      const Span whole = program.span(part);
      const Index opening = program.name(part) + (part->isAnonymousNamespace() ? 0 : 1);
      rewrite.keep_only(whole, tokens[opening] == "{" ? Span{opening + 1, whole.end - 1} : Span{});
    }
    for (const Index mention : program.mentions(space->getName())) {
      if (tokens[mention + 1] == "::") rewrite.remove({mention, mention + 2});
      if (tokens[mention - 2] == "using") rewrite.remove({mention - 2, mention + 2});
    }
    changes.offer(Risk::cosmetic, rewrite);
  }
}

// template <class T> T f(T a) {...}  f<int>(1)  ->  int f(int a) {...}  f(1), and the same for a class
void instantiate_templates(const Program& program, Changes& changes) {
  for (const auto* function : program.all<FunctionDecl>()) {
    const FunctionTemplateDecl* generic = function->getDescribedFunctionTemplate();
    if (generic == nullptr) continue;
    for (const FunctionDecl* instance : generic->specializations())
      changes.offer(Risk::slight, instantiate(program, generic, *instance->getTemplateSpecializationArgs()));
  }
  for (const auto* record : program.all<CXXRecordDecl>()) {
    const ClassTemplateDecl* generic = record->getDescribedClassTemplate();
    if (generic == nullptr) continue;
    for (const ClassTemplateSpecializationDecl* instance : generic->specializations())
      changes.offer(Risk::slight, instantiate(program, generic, instance->getTemplateArgs()));
  }
}

void simplify_classes(const Program& program, Changes& changes) {
  for (const auto* record : program.all<CXXRecordDecl>()) {
    if (record->isThisDeclarationADefinition()) simplify_head(program, record, changes);
  }
  for (const auto* method : program.all<CXXMethodDecl>()) {
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(method)) changes.offer(Risk::full, remove_function(program, method));
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(method))
      remove_member_initialisers(program, constructor, changes);
    if (method->doesThisDeclarationHaveABody()) changes.offer(Risk::slight, make_free_function(program, method));
  }
}

// auto f = [&](int a) { return a + n; };  x = f(y);  ->  x = y + n;
void unwrap_lambdas(const Program& program, Changes& changes) {
  for (const auto* lambda : program.all<LambdaExpr>()) {
    const CXXMethodDecl* function = lambda->getCallOperator();
    const auto* declaration = dyn_cast_or_null<DeclStmt>(program.parent(lambda));
    Rewrite rewrite = declaration != nullptr ? remove_statement(program, declaration) : Rewrite();
    const std::vector<const CallExpr*> calls = program.calls(function);
    for (const CallExpr* call : calls) rewrite.add(inline_call(program, function, call));
    if (!calls.empty()) changes.offer(Risk::slight, rewrite);
  }
}

}  // namespace clshrink::passes
