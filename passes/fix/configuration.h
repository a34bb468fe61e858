// What in the user's source may change with the build options. A patch has to be right under every -D that the source
// allows, and Clang sees only the one that was given.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "passes/ast/program.h"

namespace clshrink::passes {

class Configuration {
 public:
  // `definitions` has the -D options and the target's own macros, as directives.
  Configuration(const Program& program, const std::string& text, const std::string& definitions);

  // Whether these bytes use a macro that the options choose, directly or through #if or other macros.
  bool has_macro(Span bytes) const { return mentions(bytes, macros_); }
  // The same for macros that may be more than a number or a type, and so could hold a jump or name a variable.
  bool has_code_macro(Span bytes) const { return mentions(bytes, code_macros_); }
  // Clang can print a typedef's name, but not a macro that stood for the type.
  bool has_macro_for_type(const clang::NamedDecl* declared) const { return has_macro(type_of(declared)); }
  // Whether the expression may have another type, or a constant another value, under other options.
  bool may_change(const clang::Stmt* expression) const;
  bool is_mentioned(llvm::StringRef word) const { return extents_.contains(word); }

 private:
  void find_branches();
  void find_macros(const std::string& definitions);
  bool mentions(Span bytes, const llvm::StringSet<>& words) const;
  Span type_of(const clang::NamedDecl* declared) const;
  bool may_change(const clang::NamedDecl* declared) const;
  bool is_chosen_by_branch(llvm::StringRef name, Index offset) const;

  struct Word {
    std::string text;
    Index offset = 0;
  };
  struct Directive {
    std::vector<std::string> words;  // after the '#'
    Index offset = 0;
  };

  const Program& program_;
  std::vector<Word> words_;
  std::vector<Directive> directives_;
  llvm::StringMap<Span> extents_;  // of each word, from its first mention to its last
  std::vector<Span> branches_;     // of #if, #elif and #else, but for include guards
  llvm::StringSet<> macros_, code_macros_, types_;
};

}  // namespace clshrink::passes
