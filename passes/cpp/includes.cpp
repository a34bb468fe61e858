// The #include lines of the system's and the toolkit's headers.
#include <clang/Basic/SourceManager.h>

#include "passes/ast/rewrite.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// Finds the #include lines that declare what the kernel names.
class UsedIncludes {
 public:
  UsedIncludes(const Program& program, const std::vector<Index>& includes)
      : program_(program), sources_(program.tree().getSourceManager()), includes_(includes) {
    for (const auto* use : program.all<DeclRefExpr>()) note(use->getDecl()->getLocation());
    for (const auto* node : program.all<Stmt>()) {
      for (SourceLocation place = node->getBeginLoc(); place.isMacroID();
           place = sources_.getImmediateExpansionRange(place).getBegin())
        note(sources_.getSpellingLoc(place));
    }
    note_names();
  }

  bool contains(Index include) const { return used_.contains(include); }

 private:
  // The tree does not tell what a template's code names until it has an instance, so this goes by the tokens.
  void note_names() {
    const Tokens& tokens = program_.tokens();
    std::vector<const DeclContext*> open_scopes{program_.tree().getTranslationUnitDecl()};
    for (const auto* directive : program_.all<UsingDirectiveDecl>())
      open_scopes.push_back(directive->getNominatedNamespace());
    for (Index token = 0; token < tokens.size(); ++token) {
      if (is_word(tokens[token]) && tokens[token - 1] != "." && tokens[token - 1] != "->")
        for (const DeclContext* scope : open_scopes) note_name(token, scope);
    }
  }

  void note_name(Index token, const DeclContext* scope) {
    const auto found = scope->lookup(&program_.tree().Idents.get(program_.tokens()[token]));
    if (found.empty()) return;
    const Decl* named = found.front()->getUnderlyingDecl();
    if (const auto* space = dyn_cast<NamespaceDecl>(named)) {
      if (program_.tokens()[token + 1] == "::") note_name(token + 2, space);
      return;
    }
    if (const auto* generic = dyn_cast<ClassTemplateDecl>(named)) named = generic->getTemplatedDecl();
    if (const auto* alias = dyn_cast<TypedefNameDecl>(named))
      note_definition(alias->getUnderlyingType()->getAsTagDecl());
    note_definition(dyn_cast<TagDecl>(named));
    note(found.front()->getLocation());
  }

  void note_definition(const TagDecl* type) {
    if (const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type))
      type = instance->getSpecializedTemplate()->getTemplatedDecl();
    if (type != nullptr && type->getDefinition() != nullptr) note(type->getDefinition()->getLocation());
  }

  // Of the headers through which that place was reached, the innermost that the kernel includes.
  void note(SourceLocation place) {
    for (FileID file = sources_.getFileID(sources_.getFileLoc(place)); file.isValid() && seen_.insert(file).second;
         file = sources_.getFileID(sources_.getIncludeLoc(file))) {
      const OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file);
      const auto names_it = [&](Index include) {
        const llvm::StringRef header = llvm::StringRef(program_.tokens()[include]).split('<').second.split('>').first;
        return entry && entry->getName().ends_with('/' + header.str());
      };
      if (const auto include = llvm::find_if(includes_, names_it); include != includes_.end()) {
        used_.insert(*include);
        return;
      }
    }
  }

  const Program& program_;
  const SourceManager& sources_;
  const std::vector<Index>& includes_;
  std::set<FileID> seen_;
  std::set<Index> used_;
};

Rewrite without(llvm::ArrayRef<Index> includes) {
  Rewrite rewrite;
  for (const Index token : includes) rewrite.remove(single_token(token));
  return rewrite;
}

}  // namespace

// The #include lines that seem unused go; or all, a half, a quarter and so on. Our Clang has them precompiled, and does
// not miss one. So only a build can tell, and they must not spoil that of other changes.
void remove_includes(const Program& program, Changes& changes) {
  std::vector<Index> includes;
  for (Index token = 0; token < program.tokens().size(); ++token)
    if (program.tokens().is_directive(token) &&
        llvm::StringRef(program.tokens()[token]).drop_front().ltrim().starts_with("include"))
      includes.push_back(token);

  if (program.is_cpp() && program.parsed_cleanly()) {
    std::vector<Index> unused = includes;
    std::erase_if(unused, [used = UsedIncludes(program, includes)](Index include) { return used.contains(include); });
    // A few lines of a library's headers take most of each build's time.
    const bool saves_time = unused.size() > 2 && 3 * unused.size() >= includes.size();
    if (!unused.empty())
      changes.offer(Risk::slight, without(unused), saves_time ? Change::Scheduling::first : Change::Scheduling::solo);
  }
  for (std::size_t size = llvm::PowerOf2Ceil(includes.size()); size > 0; size /= 2) {
    for (std::size_t first = 0; first + size / 2 < includes.size(); first += size)
      changes.offer_alone(Risk::slight, without(llvm::ArrayRef(includes).drop_front(first).take_front(size)));
  }
}

}  // namespace clshrink::passes
