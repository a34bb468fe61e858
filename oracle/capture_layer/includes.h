// Which files a source may include. Clang cannot be loaded beside a driver, and only the driver knows its own macros,
// so every branch of every conditional counts, and so does every definition that a macro is given.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clshrink::oracle::capture {

struct Directive {
  std::string name;           // "include", "define"
  std::string rest;           // on one line, without comments
  size_t begin = 0, end = 0;  // in the text
};

std::vector<Directive> directives_in(std::string_view text);

// Without comments and directives. No macro is expanded.
std::vector<std::string> code_tokens_in(std::string_view text);

class Macros {
 public:
  // "NAME body" or "NAME(a, b) body"
  void define(std::string_view definition);

  // The file names that the rest of an #include line can stand for.
  std::set<std::string> file_names(std::string_view operand) const;

 private:
  using Tokens = std::vector<std::string>;
  struct Definition {
    bool takes_arguments = false;
    Tokens parameters, body;
    auto operator<=>(const Definition&) const = default;
  };

  static bool substitute(const Definition& definition, Tokens& tokens, size_t at);

  std::map<std::string, std::set<Definition>> definitions_;
};

}  // namespace clshrink::oracle::capture
