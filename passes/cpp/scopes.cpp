// Namespaces, lambdas, and declarations that no name refers to.
#include <clang/AST/DeclFriend.h>

#include "passes/ast/function_parts.h"
#include "passes/ast/inlining.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

// namespace n { A }  n::f();  ->  A  f();
void unwrap_namespaces(const Program& program, Changes& changes) {
  const Tokens& tokens = program.tokens();
  for (const auto* space : program.all<NamespaceDecl>()) {
    if (!space->isFirstDecl()) continue;
    Rewrite rewrite;
    for (const NamespaceDecl* part : space->redecls()) {
      const Span whole = program.span(part);
      const Index name = program.name(part), opening = name + (part->isAnonymousNamespace() ? 0 : 1);
      if (part->isNested()) {
        rewrite.remove({name - 1, name + 1});
      } else if (tokens[opening] == "::") {
        rewrite.remove({name, name + 2});
      } else {
        rewrite.keep_only(whole, tokens[opening] == "{" ? Span{opening + 1, whole.end - 1} : Span{});
      }
    }
    // A use names the part of the namespace that was opened last.
    std::set<Index> uses;
    for (const NamespaceDecl* part : space->redecls())
      for (const Index use : program.instances().uses.lookup(program.name(part))) uses.insert(use);
    for (const Index mention : program.mentions(space->getName())) {
      const bool is_another = program.instances().resolved.contains(mention) && !uses.contains(mention);
      if (!is_another && tokens[mention + 1] == "::") rewrite.remove({mention, mention + 2});
    }
    for (const auto* directive : program.all<UsingDirectiveDecl>()) {
      if (directive->getNominatedNamespace()->getCanonicalDecl() == space)
        rewrite.remove({program.span(directive).begin, program.span(directive).end + 1});
    }
    changes.offer(Risk::cosmetic, rewrite);
  }
}

// What no name refers to: static_assert(...);  friend class A;  template <> struct B<int> {...};  template void
// f<int>();
void remove_members(const Program& program, Changes& changes) {
  const Tokens& tokens = program.tokens();
  for (const auto* node : program.all<Decl>()) {
    if (node->getParentFunctionOrMethod() != nullptr) continue;
    const Rewrite alone = Rewrite().remove(tokens.item_at(program.name(node)));
    const auto* function = dyn_cast<FunctionDecl>(node);
    const auto* method = dyn_cast<CXXMethodDecl>(node);
    const auto* tag = dyn_cast<TagDecl>(node);
    const auto* linkage = dyn_cast<LinkageSpecDecl>(node);
    if (linkage != nullptr && linkage->decls_empty()) {
      changes.offer(Risk::cosmetic, Rewrite().remove(program.span(linkage->getSourceRange())));
    } else if (isa<StaticAssertDecl>(node)) {
      changes.offer(Risk::cosmetic, alone);
    } else if (isa<ClassTemplateSpecializationDecl, VarTemplateSpecializationDecl>(node)) {
      changes.offer(Risk::high, alone);
    } else if (isa<FriendDecl, UsingDecl, UsingDirectiveDecl, UnresolvedUsingValueDecl>(node) ||
               (tag != nullptr && !tag->isThisDeclarationADefinition() && tag->getDefinition() != nullptr) ||
               (function != nullptr && method == nullptr && function->isDefined() &&
                !function->isThisDeclarationADefinition())) {
      changes.offer(Risk::slight, alone);
    } else if (function != nullptr &&
               (function->getIdentifier() == nullptr || function->isFunctionTemplateSpecialization() ||
                (method != nullptr && method->isVirtual()))) {
      const bool is_called =
          function->isOverloadedOperator() && program.instances().uses.contains(program.name(function));
      if (!is_called)
        changes.offer(Risk::full,
                      function->isFunctionTemplateSpecialization() ? alone : remove_function(program, function));
    }
  }
  for (const Span instantiation : explicit_instantiations(program))
    changes.offer(Risk::full, Rewrite().remove(instantiation));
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
