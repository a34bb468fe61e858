#include "passes/edit/roles.h"

namespace clshrink::passes {

std::vector<Role> roles_in(const Kernel& kernel) {
  std::vector<Role> roles(kernel.tokens.size());
  Index begin = 0;
  int depth = 0;
  for (Index token = 0; token < roles.size(); ++token) {
    const std::string& text = kernel.tokens[token].text;
    const bool is_last = token + 1 == roles.size();
    depth += static_cast<int>(text == "{") - static_cast<int>(text == "}");
    roles[token].is_in_body = depth > 0;
    roles[token].is_before_parenthesis = !is_last && kernel.tokens[token + 1].text == "(" && is_word(text);
    if (!is_last && (depth > 0 || (text != "}" && text != ";"))) continue;
    for (const Span declaration{begin, token + 1}; begin <= token; ++begin) roles[begin].declaration = declaration;
  }
  return roles;
}

}  // namespace clshrink::passes
