// A parsed kernel, as passes see it: the nodes that were written, and their tokens.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>
#include <llvm/ADT/SmallPtrSet.h>

#include <unordered_map>

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include "passes/ast/instances.h"
#include "passes/ast/tokens.h"

namespace clshrink::passes {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;
using llvm::isa_and_nonnull;

class Program {
 public:
  // With no tree there are no nodes, only tokens.
  Program(const Text& text, clang::ASTContext* tree);

  const Tokens& tokens() const { return tokens_; }
  clang::ASTContext& tree() const { return *tree_; }
  bool parsed_cleanly() const;
  bool is_cpp() const { return tree_ != nullptr && tree_->getLangOpts().CPlusPlus; }
  // Found on first use.
  const Instances& instances() const;
  // In the kernel, and neither in a header nor by Clang.
  bool is_written(const clang::Decl* node) const;

  // Statements, expressions or declarations of one kind, outer ones first. Implicit nodes are left out.
  template <class Node>
  std::vector<const Node*> all() const {
    constexpr bool is_declaration = std::is_base_of_v<clang::Decl, Node>;
    std::vector<const Node*> nodes;
    for (const auto* node : std::get<is_declaration>(std::tie(statements_, decls_))) {
      if (const auto* wanted = dyn_cast<Node>(node)) nodes.push_back(wanted);
    }
    return nodes;
  }
  // The same among a node and all that it holds.
  template <class Node>
  auto all_in(const clang::Stmt* node) const {
    return llvm::map_range(llvm::make_filter_range(within(node), llvm::IsaPred<Node>),
                           [](const clang::Stmt* found) { return llvm::cast<Node>(found); });
  }
  std::vector<const clang::FunctionDecl*> definitions() const;

  // No place at all for a node that a macro made, or that is null.
  Span span(clang::SourceRange range) const;
  Span span(const clang::Stmt* node) const;
  Span span(const clang::Decl* node) const;
  Index token(clang::SourceLocation place) const { return span(clang::SourceRange(place)).begin; }
  Index name(const clang::Decl* node) const { return token(node->getLocation()); }
  // With its ';', and the unroll hints before a loop.
  Span statement_span(const clang::Stmt* statement) const;

  const clang::Stmt* parent(const clang::Stmt* node) const { return place_of(node).parent; }
  const clang::FunctionDecl* function_of(const clang::Stmt* node) const { return place_of(node).function; }
  const std::vector<const clang::Stmt*>& children(const clang::Stmt* node) const { return place_of(node).children; }
  // The nearest node around it for which `is_wanted` holds, or null.
  const clang::Stmt* around(const clang::Stmt* node, llvm::function_ref<bool(const clang::Stmt*)> is_wanted) const;
  // The node and all that it holds.
  llvm::ArrayRef<const clang::Stmt*> within(const clang::Stmt* node) const;
  // Whether it stands where a statement does; and the nearest node around it, or itself, that does.
  bool is_statement(const clang::Stmt* node) const;
  const clang::Stmt* statement_of(const clang::Stmt* node) const;

  const clang::DeclStmt* declaration_of(const clang::VarDecl* local) const { return declarations_.lookup(local); }
  // DeclRefExprs, MemberExprs for a field, GotoStmts for a label.
  const std::vector<const clang::Stmt*>& references(const clang::Decl* node) const;
  std::vector<const clang::CallExpr*> calls(const clang::FunctionDecl* function) const;
  // False if calls() misses some, as where only the instances of a template can tell what is called.
  bool knows_all_calls(const clang::FunctionDecl* function) const;
  // Where a word stands, other than as a local variable or a field that is used.
  const std::vector<Index>& mentions(std::string_view word) const;
  // The mentions of its name, but for those of other overloads; and the uses of an operator or a constructor.
  std::vector<Index> uses_of(const clang::NamedDecl* named) const;

 private:
  struct Place {
    const clang::Stmt* parent = nullptr;
    const clang::FunctionDecl* function = nullptr;
    std::vector<const clang::Stmt*> children;
    std::size_t first = 0, last = 0;  // in statements_
    Span span;
  };

  const Place& place_of(const clang::Stmt* node) const;
  void walk(const clang::Decl* node, const clang::Stmt* parent, const clang::FunctionDecl* function);
  void walk(const clang::Stmt* node, const clang::Stmt* parent, const clang::FunctionDecl* function);
  void walk_members(const clang::DeclContext* scope, const clang::FunctionDecl* function);
  Span whole_declaration(const clang::Decl* node) const;
  void note_reference(const clang::Stmt* node);
  void find_mentions();

  Tokens tokens_;
  clang::ASTContext* tree_;
  std::vector<const clang::Decl*> decls_;
  std::vector<const clang::Stmt*> statements_;
  std::unordered_map<const clang::Stmt*, Place> places_;
  llvm::DenseMap<const clang::VarDecl*, const clang::DeclStmt*> declarations_;
  std::unordered_map<const clang::Decl*, std::vector<const clang::Stmt*>> references_;
  std::unordered_map<std::string_view, std::vector<Index>> mentions_;
  llvm::DenseMap<Index, const clang::Decl*> overloads_;  // tokens that name one function of several
  mutable std::optional<Instances> instances_;
};

// The node as it was written, without implicit conversions and attributes around it.
const clang::Stmt* skip_implicit(const clang::Stmt* node);
const clang::Expr* skip_implicit(const clang::Expr* node);

// The first declaration; and for what a template has made, that in the template.
const clang::Decl* as_written(const clang::Decl* node);

// These take any node, or null, and give null for one of another kind.
const clang::VarDecl* variable_named(const clang::Stmt* node);
const clang::VarDecl* first_variable(const clang::Stmt* declaration);
const clang::FunctionDecl* callee_of(const clang::Stmt* call);
const clang::Expr* changed_by(const clang::Stmt* node);  // the x of x = y, x += y or x++
bool takes_address(const clang::Stmt* node);

bool is_kernel(const clang::FunctionDecl* function);
bool runs_on_device(const clang::FunctionDecl* function);
// In a language with no address spaces, this holds for every type.
bool may_be_private(clang::QualType type);
bool is_loop(const clang::Stmt* node);
bool is_division(const clang::BinaryOperator* operation);
bool is_postfix(const clang::Stmt* node);        // x++ or x--
bool is_built_in_call(const clang::Stmt* node);  // or into a toolkit; other than get_global_id() and its like
bool is_pure(const clang::CallExpr* call);
// Whether the node itself changes nothing but its function's own private variables.
bool stays_local(const clang::Stmt* node);

// The statements that a branch, a loop or a label governs.
std::vector<const clang::Stmt*> bodies_of(const clang::Stmt* node);

}  // namespace clshrink::passes
