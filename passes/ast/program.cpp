#include "passes/ast/program.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "passes/ast/expression_uses.h"

namespace clshrink::passes {

using namespace clang;

template <class Map>
static const auto& value_or_empty(const Map& map, const typename Map::key_type& key) {
  static const typename Map::mapped_type none;
  const auto found = map.find(key);
  return found == map.end() ? none : found->second;
}

const VarDecl* variable_named(const Stmt* node) {
  return isa_and_nonnull<DeclRefExpr>(node) ? dyn_cast<VarDecl>(cast<DeclRefExpr>(node)->getDecl()) : nullptr;
}

const VarDecl* first_variable(const Stmt* declaration) {
  return isa_and_nonnull<DeclStmt>(declaration) ? dyn_cast<VarDecl>(*cast<DeclStmt>(declaration)->decl_begin())
                                                : nullptr;
}

const FunctionDecl* callee_of(const Stmt* call) {
  return isa_and_nonnull<CallExpr>(call) ? cast<CallExpr>(call)->getDirectCallee() : nullptr;
}

const Expr* changed_by(const Stmt* node) {
  if (const auto* binary = dyn_cast_or_null<BinaryOperator>(node))
    return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  const auto* unary = dyn_cast_or_null<UnaryOperator>(node);
  return unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

bool takes_address(const Stmt* node) {
  return isa_and_nonnull<UnaryOperator>(node) && cast<UnaryOperator>(node)->getOpcode() == UO_AddrOf;
}

bool stays_local(const Stmt* node) {
  if (const auto* call = dyn_cast<CallExpr>(node)) return is_pure(call);
  const Expr* changed = changed_by(node);
  if (changed == nullptr) return true;
  changed = changed->IgnoreParens();
  while (base_of(changed) != nullptr && !base_of(changed)->getType()->isPointerType())
    changed = base_of(changed)->IgnoreParens();
  const VarDecl* variable = variable_named(changed);
  return variable != nullptr && variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
         may_be_private(changed->getType());
}

bool may_be_private(QualType type) {
  return type.getAddressSpace() == LangAS::opencl_private || type.getAddressSpace() == LangAS::Default;
}

const Expr* skip_implicit(const Expr* node) {
  if (node == nullptr) return nullptr;
  node = node->IgnoreImplicit();
  // A copy or a conversion that C++ makes by itself.
  const auto* construction = dyn_cast<CXXConstructExpr>(node);
  if (construction != nullptr && construction->getNumArgs() == 1 && construction->getParenOrBraceRange().isInvalid())
    return skip_implicit(construction->getArg(0));
  if (const auto* call = dyn_cast<CXXMemberCallExpr>(node);
      call != nullptr && isa_and_nonnull<CXXConversionDecl>(call->getMethodDecl()) &&
      call->getSourceRange() == call->getImplicitObjectArgument()->getSourceRange())
    return skip_implicit(call->getImplicitObjectArgument());
  const auto* list = dyn_cast<InitListExpr>(node);
  return list != nullptr && list->getSyntacticForm() != nullptr ? list->getSyntacticForm() : node;
}

const Stmt* skip_implicit(const Stmt* node) {
  while (const auto* attributed = dyn_cast_or_null<AttributedStmt>(node)) node = attributed->getSubStmt();
  const auto* expression = dyn_cast_or_null<Expr>(node);
  return expression != nullptr ? skip_implicit(expression) : node;
}

const Decl* as_written(const Decl* node) {
  const auto* function = dyn_cast<FunctionDecl>(node);
  const FunctionDecl* pattern = function != nullptr ? function->getTemplateInstantiationPattern(false) : nullptr;
  const auto* field = dyn_cast<FieldDecl>(node);
  const auto* record = field != nullptr ? dyn_cast<CXXRecordDecl>(field->getParent()) : nullptr;
  if (record != nullptr && record->getTemplateInstantiationPattern() != nullptr) {
    for (const FieldDecl* own : record->getTemplateInstantiationPattern()->fields()) {
      if (own->getLocation() == field->getLocation()) return own;
    }
  }
  return (pattern != nullptr ? pattern : node)->getCanonicalDecl();
}

bool is_kernel(const FunctionDecl* function) {
  return function->hasAttr<OpenCLKernelAttr>() || function->hasAttr<CUDAGlobalAttr>();
}

bool runs_on_device(const FunctionDecl* function) {
  return function->getLangOpts().OpenCL || is_kernel(function) || function->hasAttr<CUDADeviceAttr>();
}

bool is_division(const BinaryOperator* operation) {
  return llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign}, operation->getOpcode());
}

bool is_postfix(const Stmt* node) {
  const auto* unary = dyn_cast_or_null<UnaryOperator>(node);
  return unary != nullptr && unary->isPostfix();
}

bool is_pure(const CallExpr* call) {
  const FunctionDecl* callee = call->getDirectCallee();
  return callee != nullptr && (callee->hasAttr<ConstAttr>() || callee->hasAttr<PureAttr>());
}

bool is_built_in_call(const Stmt* node) {
  const FunctionDecl* callee = callee_of(node);
  if (callee == nullptr || callee->getIdentifier() == nullptr || isa<CXXMethodDecl>(callee)) return false;
  return (!callee->hasBody() || callee->isFromASTFile()) && !callee->getName().starts_with("get_");
}

bool is_loop(const Stmt* node) { return isa_and_nonnull<ForStmt, WhileStmt, DoStmt>(node); }

std::vector<const Stmt*> bodies_of(const Stmt* node) {
  if (const auto* branch = dyn_cast<IfStmt>(node)) {
    if (branch->getElse() == nullptr) return {skip_implicit(branch->getThen())};
    return {skip_implicit(branch->getThen()), skip_implicit(branch->getElse())};
  }
  if (const auto* loop = dyn_cast<ForStmt>(node)) return {skip_implicit(loop->getBody())};
  if (const auto* loop = dyn_cast<WhileStmt>(node)) return {skip_implicit(loop->getBody())};
  if (const auto* loop = dyn_cast<DoStmt>(node)) return {skip_implicit(loop->getBody())};
  if (const auto* loop = dyn_cast<CXXForRangeStmt>(node)) return {skip_implicit(loop->getBody())};
  if (const auto* choice = dyn_cast<SwitchStmt>(node)) return {skip_implicit(choice->getBody())};
  if (const auto* label = dyn_cast<SwitchCase>(node)) return {skip_implicit(label->getSubStmt())};
  if (const auto* label = dyn_cast<LabelStmt>(node)) return {skip_implicit(label->getSubStmt())};
  return {};
}

Program::Program(const Text& text, ASTContext* tree) : tokens_(text), tree_(tree) {
  if (tree == nullptr) return;
  walk_members(tree->getTranslationUnitDecl(), nullptr);
  find_mentions();
  // Clang marks the built-ins that only compute a value. This does the same for the user's functions.
  for (const FunctionDecl* function : definitions()) {
    if (!isa<CXXConstructorDecl>(function) && llvm::all_of(within(function->getBody()), stays_local))
      const_cast<FunctionDecl*>(function)->addAttr(PureAttr::CreateImplicit(*tree));
  }
}

bool Program::parsed_cleanly() const { return tree_ != nullptr && !tree_->getDiagnostics().hasErrorOccurred(); }

const Instances& Program::instances() const { return instances_ ? *instances_ : instances_.emplace(*this); }

bool Program::is_written(const Decl* node) const {
  const SourceManager& sources = tree_->getSourceManager();
  return !node->isImplicit() && sources.isWrittenInMainFile(sources.getExpansionLoc(node->getLocation()));
}

// Clang's range leaves out qualifiers and attributes before a declaration, and the ';' after it.
Span Program::whole_declaration(const Decl* node) const {
  Span whole = tokens_.balanced(span(tree_->getSourceManager().getExpansionRange(node->getSourceRange()).getAsRange()));
  const auto ends_another = [&](Index token) {
    return llvm::is_contained({"", ";", "{", "}", ":"}, tokens_[token]) || tokens_.is_directive(token);
  };
  if (!whole.valid()) return {};
  while (!ends_another(whole.begin - 1)) --whole.begin;
  // nvcc allows these only before a declaration.
  while (llvm::is_contained({"#pragma nv_exec_check_disable", "#pragma hd_warning_disable"}, tokens_[whole.begin - 1]))
    --whole.begin;
  const auto* befriended = isa<FriendDecl>(node) ? llvm::cast<FriendDecl>(node)->getFriendDecl() : nullptr;
  const auto* function = (befriended != nullptr ? befriended : node)->getAsFunction();
  const bool has_end = isa<NamespaceDecl, LinkageSpecDecl, AccessSpecDecl, EmptyDecl>(node) ||
                       (function != nullptr && function->doesThisDeclarationHaveABody() && !function->isDefaulted());
  for (; !has_end && whole.end < tokens_.size() && tokens_[whole.end - 1] != ";";)
    whole.end = tokens_.bracketed(whole.end).valid() ? tokens_.bracketed(whole.end).end : whole.end + 1;
  if (has_end && node->getLexicalDeclContext()->isRecord() && tokens_[whole.end] == ";") ++whole.end;
  return whole;
}

void Program::walk_members(const DeclContext* scope, const FunctionDecl* function) {
  for (const Decl* member : scope->noload_decls()) {
    if (!is_written(member)) continue;
    // In C the brackets alone tell where a declaration ends.
    if (tree_->getLangOpts().CPlusPlus && !isa<FieldDecl, EnumConstantDecl>(member) &&
        !tokens_[span(member).begin - 1].starts_with("typedef"))
      tokens_.add_item(whole_declaration(member));
    walk(member, nullptr, function);
  }
}

void Program::walk(const Decl* node, const Stmt* parent, const FunctionDecl* function) {
  if (const auto* befriending = dyn_cast<FriendDecl>(node); befriending != nullptr &&
                                                            befriending->getFriendDecl() != nullptr &&
                                                            befriending->getFriendDecl()->getAsFunction() != nullptr)
    node = befriending->getFriendDecl();
  if (const auto* generic = dyn_cast<TemplateDecl>(node); generic != nullptr && generic->getTemplatedDecl() != nullptr)
    node = generic->getTemplatedDecl();
  decls_.push_back(node);
  if (const auto* variable = dyn_cast<VarDecl>(node)) {
    if (const auto* statement = dyn_cast_or_null<DeclStmt>(parent)) declarations_[variable] = statement;
    if (!isa<ParmVarDecl>(variable)) walk(variable->getInit(), parent, function);
  } else if (const auto* defined = dyn_cast<FunctionDecl>(node)) {
    if (!defined->doesThisDeclarationHaveABody()) return;
    for (const ParmVarDecl* parameter : defined->parameters()) walk(parameter, nullptr, defined);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(defined)) {
      for (const CXXCtorInitializer* first : constructor->inits())
        walk(first->isWritten() ? first->getInit() : nullptr, nullptr, defined);
    }
    walk(defined->getBody(), nullptr, defined);
  } else if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(node);
             instance != nullptr && !instance->isExplicitSpecialization()) {
    return;  // its members are written in its template
  } else if (isa<TagDecl, NamespaceDecl, LinkageSpecDecl>(node)) {
    walk_members(llvm::cast<DeclContext>(node), function);
  }
}

void Program::walk(const Stmt* node, const Stmt* parent, const FunctionDecl* function) {
  node = skip_implicit(node);
  if (node == nullptr || isa<OpaqueValueExpr, ImplicitValueInitExpr, CXXDefaultArgExpr>(node) ||
      (isa<CXXThisExpr>(node) && llvm::cast<CXXThisExpr>(node)->isImplicit()) || places_.contains(node))
    return;
  // The arguments of a constructor in a template. It is an expression with no type.
  if (isa<ParenListExpr>(node)) {
    for (const Stmt* argument : node->children()) walk(argument, parent, function);
    return;
  }
  Place& place = places_[node] = {parent, function, {}, statements_.size()};
  place.span = tokens_.balanced(span(node->getSourceRange()));
  statements_.push_back(node);
  if (parent != nullptr) places_[parent].children.push_back(node);
  note_reference(node);

  if (const auto* declaration = dyn_cast<DeclStmt>(node)) {
    for (const Decl* declared : declaration->decls()) walk(declared, node, function);
  } else if (const auto* block = dyn_cast<BlockExpr>(node)) {
    walk(block->getBody(), node, function);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(node)) {
    for (const ParmVarDecl* parameter : lambda->getCallOperator()->parameters()) walk(parameter, nullptr, function);
    walk(lambda->getBody(), node, lambda->getCallOperator());
  } else if (const auto* loop = dyn_cast<CXXForRangeStmt>(node)) {
    walk(loop->getRangeInit(), node, function);
    walk(loop->getBody(), node, function);
  } else if (!isa<PseudoObjectExpr>(node)) {  // such as threadIdx.x
    for (const Stmt* child : node->children()) walk(child, node, function);
  }
  place.last = statements_.size();
}

void Program::note_reference(const Stmt* node) {
  const Decl* named = nullptr;
  if (const auto* reference = dyn_cast<DeclRefExpr>(node)) named = reference->getDecl();
  if (const auto* member = dyn_cast<MemberExpr>(node)) named = member->getMemberDecl();
  if (const auto* jump = dyn_cast<GotoStmt>(node)) named = jump->getLabel();
  if (const auto* construction = dyn_cast<CXXConstructExpr>(node)) named = construction->getConstructor();
  if (const auto* overloads = dyn_cast<OverloadExpr>(node); overloads != nullptr && overloads->getNumDecls() == 1)
    named = overloads->decls_begin()->getAsFunction();
  if (named != nullptr) references_[as_written(named)].push_back(node);
}

void Program::find_mentions() {
  std::vector<bool> resolved(tokens_.size());
  const auto resolve = [&](Index token) {
    if (token < resolved.size()) resolved[token] = true;
  };
  for (const Decl* node : decls_) {
    if (isa<FunctionDecl>(node) && !isa<CXXConstructorDecl>(node) && name(node) != Span::nowhere) {
      overloads_[name(node)] = as_written(node);
      for (const Stmt* reference : references(node)) {
        const Index use = token(llvm::cast<Expr>(reference)->getExprLoc());
        if (use != Span::nowhere) overloads_[use] = as_written(node);
      }
    }
    const auto* variable = dyn_cast<VarDecl>(node);
    if (!isa<FieldDecl>(node) && (variable == nullptr || !variable->isLocalVarDeclOrParm())) continue;
    resolve(name(node));
    for (const Stmt* reference : references(node)) resolve(token(llvm::cast<Expr>(reference)->getExprLoc()));
  }
  for (Index token = 0; token < tokens_.size(); ++token) {
    if (!resolved[token] && is_word(tokens_[token])) mentions_[tokens_[token]].push_back(token);
  }
}

std::vector<const FunctionDecl*> Program::definitions() const {
  std::vector<const FunctionDecl*> functions = all<FunctionDecl>();
  std::erase_if(functions, [](const FunctionDecl* function) {
    return !function->doesThisDeclarationHaveABody() || !isa_and_nonnull<CompoundStmt>(function->getBody());
  });
  return functions;
}

Span Program::span(SourceRange range) const {
  const SourceManager& sources = tree_->getSourceManager();
  if (range.isInvalid()) return {};
  if (range.getBegin().isMacroID() || range.getEnd().isMacroID()) {
    const auto bytes = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), sources, tree_->getLangOpts());
    if (bytes.isInvalid()) return {};
    range = {bytes.getBegin(), bytes.getEnd().getLocWithOffset(-1)};
  }
  if (!sources.isWrittenInMainFile(range.getBegin()) || !sources.isWrittenInMainFile(range.getEnd())) return {};
  const Span found{tokens_.at_byte(sources.getFileOffset(range.getBegin())),
                   tokens_.at_byte(sources.getFileOffset(range.getEnd())) + 1};
  return found.begin < found.end && found.end <= tokens_.size() ? found : Span{};
}

Span Program::span(const Stmt* node) const { return place_of(node).span; }

Span Program::span(const Decl* node) const { return tokens_.balanced(span(node->getSourceRange())); }

Span Program::statement_span(const Stmt* statement) const {
  statement = skip_implicit(statement);
  Span found = span(statement);
  if (!found.valid()) return {};
  const std::string_view last = tokens_[found.end - 1];
  if (tokens_[found.end] == ";" && (isa<Expr, ReturnStmt>(statement) || (last != ";" && last != "}"))) ++found.end;
  while (is_loop(statement) && tokens_[found.begin - 1].starts_with("#pragma")) --found.begin;
  return found;
}

const Program::Place& Program::place_of(const Stmt* node) const { return value_or_empty(places_, skip_implicit(node)); }

const Stmt* Program::around(const Stmt* node, llvm::function_ref<bool(const Stmt*)> is_wanted) const {
  do node = parent(node);
  while (node != nullptr && !is_wanted(node));
  return node;
}

llvm::ArrayRef<const Stmt*> Program::within(const Stmt* node) const {
  const Place& place = place_of(node);
  return llvm::ArrayRef(statements_).slice(place.first, place.last - place.first);
}

bool Program::is_statement(const Stmt* node) const {
  const Stmt* outer = parent(node);
  return outer != nullptr && (isa<CompoundStmt>(outer) || llvm::is_contained(bodies_of(outer), skip_implicit(node)));
}

const Stmt* Program::statement_of(const Stmt* node) const {
  while (node != nullptr && !is_statement(node)) node = parent(node);
  return node;
}

const std::vector<const Stmt*>& Program::references(const Decl* node) const {
  return value_or_empty(references_, as_written(node));
}

std::vector<const CallExpr*> Program::calls(const FunctionDecl* function) const {
  std::vector<const CallExpr*> found;
  for (const Stmt* reference : references(function)) {
    const auto* call = dyn_cast_or_null<CallExpr>(parent(reference));
    if (call != nullptr && skip_implicit(call->getCallee()) == reference) found.push_back(call);
  }
  return found;
}

bool Program::knows_all_calls(const FunctionDecl* function) const {
  if (!is_cpp()) return true;
  llvm::SmallSetVector<Index, 4> uses;
  for (const FunctionDecl* declaration : function->redecls())
    uses.set_union(instances().uses.lookup(name(declaration)));
  return uses.size() <= calls(function).size();
}

std::vector<Index> Program::uses_of(const NamedDecl* named) const {
  std::vector<Index> uses;
  if (named->getIdentifier() == nullptr) {
    for (const Stmt* reference : references(named)) uses.push_back(token(llvm::cast<Expr>(reference)->getExprLoc()));
    return uses;
  }
  llvm::copy_if(mentions(named->getName()), std::back_inserter(uses), [&](Index mention) {
    const Decl* overload = overloads_.lookup(mention);
    return overload == nullptr || overload == as_written(named);
  });
  return uses;
}

const std::vector<Index>& Program::mentions(std::string_view word) const { return value_or_empty(mentions_, word); }

}  // namespace clshrink::passes
