// Names say little in C++: a library has hundreds of `type`, `value` and operator(). So a declaration's uses are the
// tokens that some instance resolves to it, and only those others of its name that nothing resolves.
#include <clang/AST/DeclFriend.h>

#include "passes/analysis/dead_code.h"
#include "passes/ast/function_parts.h"

namespace clshrink::passes {

using namespace clang;

namespace {

using Parts = llvm::SmallSetVector<const Decl*, 4>;

// All that must go with a declaration: its other declarations, its specialisations, and members that are defined
// outside.
void add_parts(const Program& program, const Decl* node, Parts& parts) {
  for (const Decl* other : node->redecls()) {
    const auto* tag = dyn_cast<TagDecl>(other);
    const bool is_only_mentioned =
        tag != nullptr && tag->isEmbeddedInDeclarator() && !tag->isThisDeclarationADefinition();
    if (!program.is_written(other) || is_only_mentioned || !parts.insert(other) || tag == nullptr) continue;
    for (const Decl* member : tag->decls()) {
      const auto* generic = dyn_cast<TemplateDecl>(member);
      if (!isa<FriendDecl>(member))
        add_parts(program, generic != nullptr ? generic->getTemplatedDecl() : member, parts);
    }
  }
}

// Whether the compiler generates code for it, even if nothing uses it. On the device, most start from the kernels.
bool is_emitted(const Decl* node, bool has_kernel) {
  if (node->isTemplated()) return false;
  if (const auto* function = dyn_cast<FunctionDecl>(node)) {
    const bool is_external = !function->isInlined() && function->getStorageClass() != SC_Static;
    return function->doesThisDeclarationHaveABody() &&
           (is_kernel(function) || (is_external && !(has_kernel && runs_on_device(function))));
  }
  const auto* variable = dyn_cast<VarDecl>(node);
  if (variable == nullptr || variable->isThisDeclarationADefinition() == VarDecl::DeclarationOnly ||
      variable->isConstexpr())
    return false;
  const bool is_on_device =
      node->getLangOpts().OpenCL || node->hasAttr<CUDADeviceAttr>() || node->hasAttr<CUDAConstantAttr>();
  return is_on_device ? !has_kernel : !variable->isUsableInConstantExpressions(variable->getASTContext());
}

// What a specialisation specialises: a template, or a member of one. Null for anything else.
const NamedDecl* template_of(const NamedDecl* named) {
  if (const auto* special = dyn_cast<ClassTemplateSpecializationDecl>(named)) return special->getSpecializedTemplate();
  if (const auto* special = dyn_cast<VarTemplateSpecializationDecl>(named)) return special->getSpecializedTemplate();
  if (const auto* record = dyn_cast<CXXRecordDecl>(named)) return record->getInstantiatedFromMemberClass();
  if (const auto* variable = dyn_cast<VarDecl>(named)) return variable->getInstantiatedFromStaticDataMember();
  const auto* function = dyn_cast<FunctionDecl>(named);
  if (function == nullptr) return nullptr;
  if (function->getPrimaryTemplate() != nullptr) return function->getPrimaryTemplate();
  return function->getInstantiatedFromMemberFunction();
}

class DeadDeclarations {
 public:
  explicit DeadDeclarations(const Program& program)
      : program_(program), tokens_(program.tokens()), instances_(program.instances()), is_hidden_(tokens_.size()) {
    for (Index token = 1; token < tokens_.size(); ++token)
      is_hidden_[token] = tokens_[token] == "#else" || (is_hidden_[token - 1] && tokens_[token] != "#endif");
    for (const auto* named : program.all<NamedDecl>())
      if (const NamedDecl* generic = template_of(named); generic != nullptr && program.is_written(generic))
        specialisations_.emplace(program.name(generic), named);
  }

  std::vector<RemovableWhenUnused> find() {
    for (const auto* named : program_.all<NamedDecl>()) {
      if (named->getParentFunctionOrMethod() != nullptr ||
          isa<FieldDecl, EnumConstantDecl, UsingDirectiveDecl>(named) || program_.name(named) == Span::nowhere)
        continue;
      if (const auto* space = dyn_cast<NamespaceDecl>(named)) {
        add_namespace(space);
      } else if (template_of(named) != nullptr) {
        add_specialisation(named);
      } else if (named->isCanonicalDecl()) {
        add(named);
      }
    }
    for (auto& [item, group] : groups_) {
      if (group.is_pinned) continue;
      Rewrite removal;
      Index done = 0;
      for (const Span part : group.items)
        if (part.begin >= done || !part.valid()) removal.remove(part), done = part.end;
      const std::size_t before = removable_.size();
      add_removable(removable_, std::move(group.uses), removal, group.is_code ? Risk::full : Risk::slight);
      if (removable_.size() > before && removable_.back().uses.empty() && !group.matters_unused)
        removable_.back().risk = Risk::cosmetic;
    }
    return std::move(removable_);
  }

 private:
  // The names that one item declares go together.
  struct Group {
    std::set<Span> items;
    std::vector<Index> uses;
    bool is_pinned = false;  // it is used in a way that no token shows
    bool is_code = false, matters_unused = false;
  };

  Span item_of(const Decl* node) const { return tokens_.item_at(program_.name(node)); }

  void add_resolved_uses(const Decl* node, std::vector<Index>& uses) const {
    if (const auto known = instances_.uses.find(program_.name(node)); known != instances_.uses.end())
      llvm::append_range(uses, known->second);
  }

  // A branch that Clang has skipped may use anything.
  void add_mentions(const NamedDecl* named, bool is_referenced, std::vector<Index>& uses) const {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(named))
      return add_mentions(constructor->getParent(), false, uses);
    if (named->getIdentifier() == nullptr) return;
    for (const Index mention : program_.mentions(named->getName()))
      if (is_referenced ? !instances_.resolved.contains(mention) : is_hidden_[mention]) uses.push_back(mention);
  }

  void add(const NamedDecl* named) {
    Parts parts;
    add_parts(program_, named, parts);
    for (std::size_t at = 0; at < parts.size(); ++at) {
      for (auto [special, end] = specialisations_.equal_range(program_.name(parts[at])); special != end; ++special)
        add_parts(program_, special->second, parts);
    }
    Group& group = groups_[item_of(named).begin];
    const std::size_t earlier_uses = group.uses.size();
    bool is_marked = false;
    for (const Decl* part : parts) {
      if (program_.name(part) == Span::nowhere) continue;
      group.items.insert(item_of(part));
      add_resolved_uses(part, group.uses);
      is_marked |= instances_.referenced.contains(program_.name(part));
      group.is_code |= isa<FunctionDecl, VarDecl>(part);
      group.matters_unused |= is_emitted(part, has_kernel_);
      if (const auto* constant = dyn_cast<EnumConstantDecl>(part)) add_mentions(constant, true, group.uses);
    }
    // Clang marks only these reliably.
    const bool can_be_marked = isa<FunctionDecl, VarDecl, TypedefNameDecl>(named) &&
                               !isa_and_nonnull<TypeAliasTemplateDecl>(named->getDescribedTemplate());
    add_mentions(named, is_marked || !can_be_marked, group.uses);
    if (isa<UsingDecl, UnresolvedUsingValueDecl, UnresolvedUsingTypenameDecl>(named)) add_uses_of_using(named, group);
    group.is_pinned |= (can_be_marked && is_marked && group.uses.size() == earlier_uses) || works_unnamed(named);
    // To choose a deleted function is an error, which a trait may count on.
    if (const auto* function = dyn_cast<FunctionDecl>(named)) group.matters_unused |= function->isDeleted();
  }

  void add_uses_of_using(const NamedDecl* named, Group& group) const {
    group.is_pinned |= named->getIdentifier() == nullptr;
    for (const Index mention : program_.mentions(named->getNameAsString()))
      if (mention > program_.name(named) && !instances_.declared.contains(mention)) group.uses.push_back(mention);
  }

  bool works_unnamed(const NamedDecl* named) const {
    if (const auto* tag = dyn_cast<TagDecl>(named))
      return (tag->isEmbeddedInDeclarator() || (isa<RecordDecl>(tag) && tag->getIdentifier() == nullptr)) &&
             tokens_[item_of(tag).begin] != "typedef";
    const auto* method = dyn_cast<CXXMethodDecl>(named);
    const auto* function = dyn_cast<FunctionDecl>(named);
    return isa<CXXDestructorDecl, CXXDeductionGuideDecl>(named) ||
           (method != nullptr && (method->size_overridden_methods() > 0 || method->hasAttr<OverrideAttr>())) ||
           (function != nullptr && is_kernel(function) && !function->isTemplated());
  }

  // A partial specialisation that no instance has chosen.
  void add_specialisation(const NamedDecl* named) {
    const auto* partial = dyn_cast<ClassTemplatePartialSpecializationDecl>(named);
    if (partial == nullptr || !partial->isThisDeclarationADefinition() ||
        instances_.referenced.contains(program_.name(named)))
      return;
    Parts parts;
    add_parts(program_, named, parts);
    for (const Decl* part : parts)
      if (program_.name(part) != Span::nowhere) groups_[item_of(named).begin].items.insert(item_of(part));
  }

  // Only the first block of a namespace is needed for its name.
  void add_contents(const DeclContext* scope, std::vector<Index>& contents) const {
    if (const auto* space = dyn_cast<NamespaceDecl>(scope); space != nullptr && space->isFirstDecl()) {
      add_resolved_uses(space, contents);
      add_mentions(space, true, contents);
    }
    for (const Decl* member : scope->noload_decls()) {
      if (isa<NamespaceDecl, LinkageSpecDecl>(member)) {
        add_contents(llvm::cast<DeclContext>(member), contents);
      } else if (program_.is_written(member)) {
        contents.push_back(isa<TypeAliasTemplateDecl>(member) ? item_of(member).end - 1 : program_.name(member));
      }
    }
  }

  // It goes with the last of its contents.
  void add_namespace(const NamespaceDecl* space) {
    const Span whole = item_of(space);
    if (!whole.valid() || space->isNested()) return;
    std::vector<Index> contents;
    add_contents(space, contents);
    for (const Span instantiation : instantiations_)
      if (whole.holds(instantiation)) contents.push_back(instantiation.begin);
    if (llvm::all_of(contents, [&](Index use) { return use < tokens_.size(); }))
      removable_.push_back({std::move(contents), Rewrite().remove(whole).edits(), Risk::cosmetic});
  }

  const Program& program_;
  const Tokens& tokens_;
  const Instances& instances_;
  std::vector<bool> is_hidden_;  // in a branch that Clang skips
  bool has_kernel_ = llvm::any_of(program_.definitions(), is_kernel);
  std::vector<Span> instantiations_ = explicit_instantiations(program_);
  std::multimap<Index, const NamedDecl*> specialisations_;  // by the name of their template
  std::map<Index, Group> groups_;
  std::vector<RemovableWhenUnused> removable_;
};

}  // namespace

std::vector<RemovableWhenUnused> dependent_cpp_declarations(const Program& program) {
  return DeadDeclarations(program).find();
}

}  // namespace clshrink::passes
