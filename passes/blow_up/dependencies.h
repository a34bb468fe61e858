// Cuts a program down to some of its declarations, and all that those name.
#pragma once

#include <map>

#include "passes/ast/program.h"
#include "passes/ast/rewrite.h"

namespace clshrink::passes {

// It goes by names alone, so it keeps too much of C++, and never too little.
class Dependencies {
 public:
  explicit Dependencies(const Program& program);

  // The top-level declaration that has the definition.
  Span item_of(const clang::Decl* node) const;
  // Removes all else, and adds `ending`. What the ending names stays too.
  Rewrite only(std::vector<Span> items, const Insertions& ending = {}) const;

 private:
  const Program& program_;
  std::vector<Span> items_;                            // that may go, in order
  std::multimap<std::string_view, Span> declared_in_;  // a specialisation or a method also has the name of its class
};

}  // namespace clshrink::passes
