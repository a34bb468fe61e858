// What each token is in its kernel, as far as its brackets tell.
#pragma once

#include "passes/edit/kernel.h"

namespace clshrink::passes {

struct Role {
  Span declaration;  // the top-level one that holds it
  bool is_in_body = false;
  bool is_before_parenthesis = false;  // a word: a function, or a keyword such as "if"
};
std::vector<Role> roles_in(const Kernel& kernel);

}  // namespace clshrink::passes
