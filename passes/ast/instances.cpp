#include "passes/ast/instances.h"

#include <clang/AST/RecursiveASTVisitor.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Support/SaveAndRestore.h>

#include "passes/ast/program.h"
#include "passes/input/lexing.h"

namespace clshrink::passes {

using namespace clang;

namespace {

class InstanceVisitor : public RecursiveASTVisitor<InstanceVisitor> {
 public:
  InstanceVisitor(const Program& program, Instances& found) : program_(program), found_(found) {}

  bool shouldVisitTemplateInstantiations() const { return true; }
  bool shouldVisitImplicitCode() const { return true; }

  bool TraverseDecl(Decl* node) {
    const auto* function = dyn_cast_or_null<FunctionDecl>(node);
    const bool is_code =
        function != nullptr && function->doesThisDeclarationHaveABody() && !function->isDependentContext();
    if (is_code) found_.functions[function];
    const llvm::SaveAndRestore inside(function_, is_code ? function : function != nullptr ? nullptr : function_);
    return RecursiveASTVisitor::TraverseDecl(node);
  }

  bool TraverseNestedNameSpecifierLoc(NestedNameSpecifierLoc scope) {
    if (scope) use(scope.getNestedNameSpecifier()->getAsNamespace(), scope.getLocalBeginLoc());
    return RecursiveASTVisitor::TraverseNestedNameSpecifierLoc(scope);
  }

  bool VisitNamedDecl(const NamedDecl* named) {
    const Index name = program_.name(named);
    if (name == Span::nowhere || named->isImplicit()) return true;
    found_.resolved.insert(name);
    found_.declared.insert(name);
    if (named->isReferenced()) found_.referenced.insert(name);
    return true;
  }

  bool VisitFunctionDecl(const FunctionDecl* function) {
    if (function->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDefinition) note_referenced(function);
    const TemplateArgumentList* arguments = function->getTemplateSpecializationArgs();
    if (arguments != nullptr && (function->isReferenced() || function->isDefined()))
      note_arguments(function, arguments->asArray());
    return true;
  }

  bool VisitCXXMethodDecl(const CXXMethodDecl* method) {
    for (const CXXMethodDecl* overridden : method->overridden_methods()) use(overridden, method->getLocation());
    return true;
  }

  bool VisitClassTemplateSpecializationDecl(const ClassTemplateSpecializationDecl* instance) {
    const CXXRecordDecl* pattern = instance->getTemplateInstantiationPattern();
    if (pattern == nullptr || instance->isDependentContext()) return true;
    note_referenced(pattern);
    note_arguments(pattern, instance->getTemplateInstantiationArgs().asArray());
    return true;
  }

  // Instances are visited from their template, and that of a header is not visited.
  bool VisitClassTemplatePartialSpecializationDecl(ClassTemplatePartialSpecializationDecl* partial) {
    if (program_.name(partial->getSpecializedTemplate()->getCanonicalDecl()) != Span::nowhere) return true;
    for (ClassTemplateSpecializationDecl* instance : partial->getSpecializedTemplate()->specializations())
      if (instance->getTemplateInstantiationPattern() == partial) TraverseDecl(instance);
    return true;
  }

  bool VisitVarTemplateSpecializationDecl(const VarTemplateSpecializationDecl* instance) {
    if (instance->getSpecializationKind() == TSK_ImplicitInstantiation)
      note_arguments(instance, instance->getTemplateInstantiationArgs().asArray());
    return true;
  }

  bool VisitUsingDecl(const UsingDecl* declaration) {
    for (const UsingShadowDecl* shadow : declaration->shadows())
      use(shadow->getTargetDecl(), declaration->getLocation());
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr* reference) { return use(reference->getDecl(), reference->getLocation()); }
  bool VisitMemberExpr(const MemberExpr* member) { return use(member->getMemberDecl(), member->getExprLoc()); }
  bool VisitCXXConstructExpr(const CXXConstructExpr* construction) {
    return use(construction->getConstructor(), construction->getLocation());
  }

  bool VisitOverloadExpr(const OverloadExpr* overloads) {
    overloads_.push_back(overloads);
    return true;
  }

  bool VisitExpr(const Expr* expression) {
    const auto* call = dyn_cast<CallExpr>(expression);
    if (call != nullptr && function_ != nullptr) found_.functions[function_].push_back(call);
    const bool is_integer = !expression->getType().isNull() && !expression->isInstantiationDependent() &&
                            !expression->containsErrors() &&
                            expression->getType()->isIntegralOrUnscopedEnumerationType();
    if (is_integer &&
        !isa<ImplicitCastExpr, IntegerLiteral, CXXDefaultArgExpr, CXXDefaultInitExpr, OpaqueValueExpr, InitListExpr>(
            expression))
      if (const Span span = program_.span(expression->getSourceRange()); span.valid())
        found_.integers[span].push_back(expression);
    return true;
  }

  bool VisitTypedefTypeLoc(TypedefTypeLoc type) { return use(type.getTypedefNameDecl(), type.getNameLoc()); }
  bool VisitTagTypeLoc(TagTypeLoc type) { return use(type.getDecl(), type.getNameLoc()); }
  bool VisitInjectedClassNameTypeLoc(InjectedClassNameTypeLoc type) { return use(type.getDecl(), type.getNameLoc()); }
  bool VisitTemplateTypeParmTypeLoc(TemplateTypeParmTypeLoc type) { return use(type.getDecl(), type.getNameLoc()); }

  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc type) {
    const TemplateSpecializationType* written = type.getTypePtr();
    const TemplateDecl* generic = written->getTemplateName().getAsTemplateDecl();
    if (isa_and_nonnull<TypeAliasTemplateDecl>(generic) && written->isTypeAlias() && !written->isDependentType())
      note_arguments(generic->getTemplatedDecl(), written->template_arguments());
    return use(generic, type.getTemplateNameLoc());
  }

  bool VisitTypeLoc(TypeLoc type) {
    if (!type.getAs<ElaboratedTypeLoc>() && !type.getAs<DecltypeTypeLoc>() && !type.getAs<DependentNameTypeLoc>() &&
        !type.getAs<DependentTemplateSpecializationTypeLoc>())
      return true;
    const Span span = program_.tokens().balanced(program_.span(type.getSourceRange()));
    if (!span.valid()) return true;
    auto& meanings = found_.types[span];
    if (!type.getType()->isInstantiationDependentType()) meanings.insert(type.getType().getCanonicalType());
    return true;
  }

  // A name in a template needs some declaration, even if no instance has chosen one.
  void finish() {
    const auto is_chosen = [&](const NamedDecl* candidate) {
      return found_.referenced.contains(program_.name(candidate->getUnderlyingDecl()));
    };
    for (const OverloadExpr* overloads : overloads_) {
      if (overloads->getName().isIdentifier() && overloads->getNumDecls() > 0 &&
          llvm::none_of(overloads->decls(), is_chosen))
        use(overloads->decls_begin()->getUnderlyingDecl(), overloads->getNameLoc());
    }
  }

 private:
  bool use(const Decl* used, SourceLocation place) {
    const Index token = used != nullptr ? program_.token(place) : Span::nowhere;
    if (token == Span::nowhere) return true;
    found_.resolved.insert(token);
    // An alias template has its place at the word `using`.
    if (const auto* alias = dyn_cast<TypeAliasTemplateDecl>(used)) used = alias->getTemplatedDecl();
    if (const Index name = program_.name(used); name != Span::nowhere) found_.uses[name].insert(token);
    return true;
  }

  void note_referenced(const Decl* node) {
    if (program_.name(node) != Span::nowhere) found_.referenced.insert(program_.name(node));
  }

  void note_arguments(const Decl* node, llvm::ArrayRef<TemplateArgument> arguments) {
    if (program_.name(node) != Span::nowhere) found_.arguments[program_.name(node)].push_back(arguments);
  }

  const Program& program_;
  Instances& found_;
  const FunctionDecl* function_ = nullptr;
  std::vector<const OverloadExpr*> overloads_;
};

// The name of a type can grow with the power of its depth, so it is measured before it is printed.
bool spends_all(int& names, const TemplateArgument& argument) {
  if (--names < 0) return true;
  const auto any = [&](llvm::ArrayRef<TemplateArgument> all) {
    return llvm::any_of(all, [&](const TemplateArgument& each) { return spends_all(names, each); });
  };
  if (argument.getKind() == TemplateArgument::Pack) return any(argument.getPackAsArray());
  if (argument.getKind() != TemplateArgument::Type) return false;
  const QualType type = argument.getAsType();
  if (!type->getPointeeType().isNull()) return spends_all(names, type->getPointeeType());
  for (const DeclContext* scope = type->getAsCXXRecordDecl(); scope != nullptr; scope = scope->getParent()) {
    const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(scope);
    if (instance != nullptr && any(instance->getTemplateArgs().asArray())) return true;
  }
  return false;
}

std::string as_tokens(const ASTContext& tree,
                      llvm::function_ref<void(llvm::raw_ostream&, const PrintingPolicy&)> print) {
  PrintingPolicy policy = tree.getPrintingPolicy();
  policy.FullyQualifiedName = policy.PrintCanonicalTypes = policy.SuppressUnwrittenScope = policy.SplitTemplateClosers =
      true;
  std::string text, tokens;
  llvm::raw_string_ostream stream(text);
  print(stream, policy);
  for (const char* nameless : {"(lambda", "(unnamed", "(anonymous"})
    if (StringRef(text).contains(nameless)) return "";
  for (const Token& token : lex(text)) tokens += (tokens.empty() ? "" : " ") + with_needed_suffix(token.text);
  return tokens;
}

}  // namespace

Instances::Instances(const Program& program) {
  InstanceVisitor visitor(program, *this);
  for (Decl* node : program.tree().getTranslationUnitDecl()->noload_decls())
    if (program.is_written(node)) visitor.TraverseDecl(node);
  visitor.finish();
}

std::string with_needed_suffix(const std::string& token) {
  std::uint64_t number = 0;
  return !StringRef(token).getAsInteger(10, number) && number > INT64_MAX ? token + 'u' : token;
}

std::string spell_in_full(const ASTContext& tree, const TemplateArgument& argument) {
  if (int max_names = 40; spends_all(max_names, argument)) return "";
  return as_tokens(tree, [&](auto& stream, const auto& policy) { argument.print(policy, stream, false); });
}

std::string spell_in_full(const NamedDecl* named) {
  return as_tokens(named->getASTContext(),
                   [&](auto& stream, const auto& policy) { named->printQualifiedName(stream, policy); });
}

std::optional<std::string> spell_template_arguments(const FunctionDecl* function) {
  if (function->getTemplateSpecializationArgs() == nullptr) return "";
  std::vector<std::string> words;
  for (const TemplateArgument& argument : function->getTemplateSpecializationArgs()->asArray()) {
    const bool is_pack = argument.getKind() == TemplateArgument::Pack;
    for (const TemplateArgument& element : is_pack ? argument.getPackAsArray() : llvm::ArrayRef(argument))
      words.push_back(spell_in_full(function->getASTContext(), element));
    if (is_pack) break;  // what follows a pack can only be deduced
  }
  if (llvm::is_contained(words, "")) return std::nullopt;
  return fmt::format(" < {} >", fmt::join(words, " , "));
}

std::string explicit_instantiation_of(const FunctionDecl* kernel) {
  std::vector<std::string> types;
  for (const ParmVarDecl* parameter : kernel->parameters())
    types.push_back(spell_in_full(kernel->getASTContext(), parameter->getType()));
  const std::optional<std::string> arguments = spell_template_arguments(kernel);
  if (!arguments || llvm::is_contained(types, "")) return "";
  return fmt::format("template kernel void {}{} ( {} ) ;", spell_in_full(kernel), *arguments, fmt::join(types, " , "));
}

}  // namespace clshrink::passes
