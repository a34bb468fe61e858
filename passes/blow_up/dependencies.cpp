#include "passes/blow_up/dependencies.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

#include "passes/ast/function_parts.h"
#include "passes/profile/estimate.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// The declaration around it that stands in a namespace, or at the top.
const Decl* outermost(const Decl* node) {
  while (isa<TagDecl, FunctionDecl>(node->getLexicalDeclContext())) node = cast<Decl>(node->getLexicalDeclContext());
  return node;
}

}  // namespace

Dependencies::Dependencies(const Program& program) : program_(program) {
  std::set<Span> items, pinned;
  for (const auto* named : program.all<NamedDecl>()) {
    const Span item = program.span(named).valid() ? item_of(named) : Span{};
    if (!item.valid() || !named->isDefinedOutsideFunctionOrMethod() ||
        isa<FieldDecl, ParmVarDecl, NamespaceDecl>(named))
      continue;
    if (outermost(named) != named && !isa<EnumConstantDecl>(named)) continue;
    const auto* owner = dyn_cast<RecordDecl>(named->getDeclContext());
    const NamedDecl* name = owner != nullptr && !isa<EnumConstantDecl>(named) ? owner : named;
    items.insert(item);
    if (name->getIdentifier() != nullptr) declared_in_.emplace(name->getName(), item);
    // An operator or a using-directive is used without its name.
    if (name->getIdentifier() == nullptr && !isa<TagDecl>(name)) pinned.insert(item);
  }
  for (const Span item : pinned) declared_in_.emplace("", item);
  for (const Span instantiation : explicit_instantiations(program)) items.insert(instantiation);
  for (const auto* assertion : program.all<StaticAssertDecl>())
    if (outermost(assertion) == assertion && item_of(assertion).valid()) items.insert(item_of(assertion));
  items_.assign(items.begin(), items.end());
}

Span Dependencies::item_of(const Decl* node) const {
  if (const auto* function = dyn_cast<FunctionDecl>(node); function != nullptr && function->isTemplateInstantiation())
    node = pattern_of(function);
  return program_.tokens().item_at(program_.name(outermost(node)));
}

Rewrite Dependencies::only(std::vector<Span> unread, const Insertions& ending) const {
  std::set<std::string_view> names;
  const auto add = [&](std::string_view name) {
    if (!names.insert(name).second) return;
    for (auto [at, end] = declared_in_.equal_range(name); at != end; ++at) unread.push_back(at->second);
  };
  add("");
  const auto add_all = [&](Span span) {
    for (Index token = span.begin; span.valid() && token < span.end; ++token) add(program_.tokens()[token]);
  };
  for (const Insertion& piece : ending) {
    for (const StringRef word : llvm::split(piece.text, ' ')) add(word);
    add_all(piece.copy);
  }
  std::set<Span> kept;
  while (!unread.empty()) {
    const Span item = unread.back();
    unread.pop_back();
    if (!item.valid()) return Rewrite::impossible();
    if (kept.insert(item).second) add_all(item);
  }
  Rewrite rewrite;
  for (const Span item : items_)
    if (!kept.contains(item)) rewrite.remove(item);
  const Index end = program_.tokens().size();
  return ending.empty() ? rewrite : rewrite.replace({end, end}, ending);
}

}  // namespace clshrink::passes
