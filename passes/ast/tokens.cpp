#include "passes/ast/tokens.h"

#include <algorithm>

namespace clshrink::passes {

Tokens::Tokens(const Text& text) : text_(text), partner_(size(), Span::nowhere), items_(size()) {
  pair_brackets();
  find_items();
}

std::string_view Tokens::operator[](Index token) const {
  if (token >= size()) return {};
  return std::string_view(text_.text).substr(text_.tokens[token].begin, text_.tokens[token].size());
}

bool Tokens::is_whole_line(Index token) const {
  const Span bytes = text_.tokens[token];
  return (bytes.begin == 0 || text_.text[bytes.begin - 1] == '\n') && text_.text[bytes.end] == '\n';
}

void Tokens::pair_brackets() {
  std::vector<Index> open;
  for (Index token = 0; token < size(); ++token) {
    depth_.push_back(static_cast<Index>(open.size()));
    const std::string_view text = (*this)[token];
    if (text == "(" || text == "[" || text == "{") open.push_back(token);
    if ((text == ")" || text == "]" || text == "}") && !open.empty()) {
      partner_[token] = open.back();
      partner_[open.back()] = token;
      open.pop_back();
    }
  }
  depth_.push_back(static_cast<Index>(open.size()));
}

void Tokens::find_items() {
  const auto ends_function = [&](Index token) {
    if ((*this)[token] != "}" || partner_[token] == Span::nowhere) return false;
    const Index before_body = partner_[token] - 1;
    if ((*this)[before_body] != ")" || partner_[before_body] == Span::nowhere) return false;
    const std::string_view name = (*this)[partner_[before_body] - 1];
    const std::string_view tag = (*this)[partner_[before_body] - 2];
    return is_word(name) && !(name == "__attribute__" && (tag == "struct" || tag == "union" || tag == "enum"));
  };
  Index begin = 0;
  for (Index token = 0; token < size(); ++token) {
    const bool ends = (*this)[token] == ";" || ends_function(token) || (token == begin && is_directive(token));
    if ((ends && depth_[token + 1] == 0) || token + 1 == size()) {
      add_item({begin, token + 1});
      begin = token + 1;
    }
  }
}

Index Tokens::at_byte(Index offset) const {
  return static_cast<Index>(std::ranges::upper_bound(text_.tokens, offset, {}, &Span::end) - text_.tokens.begin());
}

Span Tokens::bracketed(Index opening) const {
  if (opening >= size() || partner_[opening] == Span::nowhere || partner_[opening] < opening) return {};
  return {opening, partner_[opening] + 1};
}

Span Tokens::balanced(Span span) const {
  if (!span.valid() || span.end > size()) return {};
  while (depth_[span.end] > depth_[span.begin] && (*this)[span.end] == ")") ++span.end;
  return depth_[span.end] == depth_[span.begin] ? span : Span{};
}

Span Tokens::with_comma(Span span) const { return (*this)[span.end] == "," ? Span{span.begin, span.end + 1} : span; }

void Tokens::add_item(Span item) {
  if (item.valid()) std::fill(items_.begin() + item.begin, items_.begin() + item.end, item);
}

}  // namespace clshrink::passes
