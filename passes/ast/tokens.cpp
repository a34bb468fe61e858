#include "passes/ast/tokens.h"

#include <algorithm>
#include <utility>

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

Span Tokens::angle_bracketed(Index opening) const {
  if ((*this)[opening] != "<") return {};
  int depth = 0;
  for (Index token = opening; token < size() && (*this)[token] != ";" && depth_[token] == depth_[opening]; ++token) {
    if (bracketed(token).valid()) token = partner_[token];
    const std::string_view text = (*this)[token];
    depth += text == "<" ? 1 : text == ">" ? -1 : text == ">>" ? -2 : 0;
    if (depth <= 0) return depth == 0 ? Span{opening, token + 1} : Span{};
  }
  return {};
}

std::vector<Span> Tokens::elements_of(Span list) const {
  std::vector<Span> elements;
  for (Index token = list.begin + 1, begin = token; list.size() > 2 && token < list.end; ++token) {
    const Span nested = bracketed(token).valid() ? bracketed(token) : angle_bracketed(token);
    if (nested.valid() && nested.end < list.end) {
      token = nested.end - 1;
    } else if ((*this)[token] == "," || token + 1 == list.end) {
      elements.push_back({std::exchange(begin, token + 1), token});
    }
  }
  return elements;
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
