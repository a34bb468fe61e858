// What can be told about a kernel from its tokens alone.
#pragma once

#include <string_view>
#include <vector>

#include "passes/edit/kernel.h"

namespace clshrink::passes {

class Tokens {
 public:
  explicit Tokens(const Text& text);

  Index size() const { return static_cast<Index>(text_.tokens.size()); }
  std::string_view operator[](Index token) const;  // empty past either end

  // The token that holds this byte of the text, or else the next one.
  Index at_byte(Index offset) const;

  // From an opening bracket to just past its closing one.
  Span bracketed(Index opening) const;

  // The same for a '<' that opens template arguments or parameters.
  Span angle_bracketed(Index opening) const;

  // What stands between the commas of a list in brackets of any kind.
  std::vector<Span> elements_of(Span list) const;

  // Widens a span that stops short of its closing parentheses.
  Span balanced(Span span) const;

  // With the comma that follows, for an element of a list.
  Span with_comma(Span span) const;

  // The innermost item that holds the token: a whole top-level declaration or directive, or one that has been added.
  Span item_at(Index token) const { return token < size() ? items_[token] : Span{}; }
  void add_item(Span item);

  bool is_directive(Index token) const { return (*this)[token].starts_with('#'); }
  bool is_whole_line(Index token) const;

 private:
  void pair_brackets();
  void find_items();

  const Text& text_;
  std::vector<Index> partner_;
  std::vector<Index> depth_;  // before each token
  std::vector<Span> items_;   // for each token
};

inline Span single_token(Index token) { return token == Span::nowhere ? Span{} : Span{token, token + 1}; }

inline Span inside(Span braces) { return braces.size() >= 2 ? Span{braces.begin + 1, braces.end - 1} : Span{}; }

}  // namespace clshrink::passes
