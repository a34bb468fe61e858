// Compares what a source means before and after a patch.
#include <clang/AST/RecursiveASTVisitor.h>

#include "passes/ast/parse.h"
#include "passes/language/language.h"

namespace clshrink::passes {

using namespace clang;

namespace {

struct Meaning {
  Faults errors;
  std::map<std::string, int> uses;  // of each function, by its full name and type; 0 for one that is only declared
};

// It follows the instances of templates, and the calls that C++ makes by itself.
class UseCounter : public RecursiveASTVisitor<UseCounter> {
 public:
  UseCounter(const ASTContext& tree, Meaning& meaning) : policy_(tree.getLangOpts()), meaning_(meaning) {
    policy_.AnonymousTagLocations = false;  // a lambda is otherwise named by its line
  }

  static bool shouldVisitTemplateInstantiations() { return true; }
  static bool shouldVisitImplicitCode() { return true; }

  bool VisitFunctionDecl(const FunctionDecl* function) { return add(function, 0); }
  bool VisitDeclRefExpr(const DeclRefExpr* use) { return add(use->getDecl(), 1); }
  bool VisitMemberExpr(const MemberExpr* use) { return add(use->getMemberDecl(), 1); }
  bool VisitCXXConstructExpr(const CXXConstructExpr* use) { return add(use->getConstructor(), 1); }

 private:
  bool add(const Decl* used, int count) {
    const auto* function = dyn_cast<FunctionDecl>(used);
    // A built-in of OpenCL is declared by its first use. Some rewrites exist to replace one.
    if (function == nullptr || (function->isImplicit() && !isa<CXXMethodDecl>(function))) return true;
    std::string name;
    llvm::raw_string_ostream stream(name);
    function->getNameForDiagnostic(stream, policy_, true);
    function->getType().getCanonicalType().print(stream, policy_);
    meaning_.uses[name] += count;
    return true;
  }

  PrintingPolicy policy_;
  Meaning& meaning_;
};

Meaning meaning_of(const std::string& text, const Dialect& dialect) {
  Meaning meaning;
  meaning.errors = parse(text, dialect, [&](ASTContext& tree) {
    UseCounter counter(tree, meaning);
    for (Decl* declared : tree.getTranslationUnitDecl()->noload_decls()) counter.TraverseDecl(declared);
  });
  std::erase_if(meaning.errors, [](const std::string& fault) { return !fault.starts_with("error"); });
  return meaning;
}

struct Side {
  Dialect dialect;
  Meaning meaning;
};

// A search checks many patches of one original.
const std::vector<Side>& sides_of(const std::string& original, const Options& options) {
  static std::vector<std::string> known;
  static std::vector<Side> sides;
  std::vector<std::string> key = options.flags;
  key.insert(key.end(), {original, options.definitions, options.extension});
  if (std::exchange(known, key) == key) return sides;
  sides = {{find_dialect({original, options})}};
  if (!language_for(options.extension).device_macro.empty())
    sides.emplace_back(Side(sides.front())).dialect.options.is_host_side = true;
  for (Side& side : sides) side.meaning = meaning_of(original, side.dialect);
  return sides;
}

}  // namespace

// A function that is new in the patched text may be called. It replaces no other, or that one's count would fall.
bool check_patch(const CheckPatch& request) {
  return llvm::all_of(sides_of(request.original, request.options), [&](const Side& side) {
    Meaning now = meaning_of(request.patched, side.dialect);
    return std::ranges::includes(side.meaning.errors, now.errors) &&
           llvm::all_of(side.meaning.uses, [&](const auto& use) { return now.uses[use.first] == use.second; });
  });
}

}  // namespace clshrink::passes
