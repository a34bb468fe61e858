// What the tokens of C++ code mean once its templates are instantiated. An instance keeps the places of its template,
// so a declaration is known here by the token of its name, whichever instance is meant.
#pragma once

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>
#include <clang/AST/TypeOrdering.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include <map>
#include <optional>

#include "passes/edit/kernel.h"

namespace clshrink::passes {

class Program;

struct Instances {
  explicit Instances(const Program& program);

  // By the name of a declaration.
  llvm::DenseMap<Index, llvm::SmallSetVector<Index, 4>> uses;
  llvm::DenseSet<Index> referenced;  // as Clang has marked it, also from a header or in a failed substitution
  llvm::DenseMap<Index, std::vector<llvm::ArrayRef<clang::TemplateArgument>>> arguments;  // of each instance

  llvm::DenseSet<Index> resolved;  // tokens that are among `uses`, or are the name of a declaration
  llvm::DenseSet<Index> declared;  // only the latter

  // By where they are written. A type that is never instantiated has no meanings.
  std::map<Span, llvm::SmallSetVector<clang::QualType, 2>> types;
  std::map<Span, std::vector<const clang::Expr*>> integers;

  // Each function that has a body and is no template, with the calls in it.
  llvm::MapVector<const clang::FunctionDecl*, std::vector<const clang::CallExpr*>> functions;
};

// A decimal number that fits no signed type, such as std::dynamic_extent, gets a "u". Any other token stays as it is.
std::string with_needed_suffix(const std::string& token);

// As tokens that mean the same anywhere in the kernel. Empty for what has no name, such as a lambda, or a very long
// one.
std::string spell_in_full(const clang::ASTContext& tree, const clang::TemplateArgument& argument);
std::string spell_in_full(const clang::NamedDecl* named);
// " < int , 3 >", or nothing more for a function that is no instance.
std::optional<std::string> spell_template_arguments(const clang::FunctionDecl* function);
// "template kernel void k < int > ( int * ) ;", or else empty.
std::string explicit_instantiation_of(const clang::FunctionDecl* kernel);

}  // namespace clshrink::passes
