#include "oracle/base/shell_words.h"

#include <fmt/core.h>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <cctype>
#include <utility>

#include "oracle/base/errors.h"

namespace clshrink {
namespace {

bool is_space(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }

// Whether a backslash before `c` is dropped, inside `quote` or outside any (0).
bool is_escaped(char c, char quote, Quoting quoting) {
  if (quote == '\'') return false;
  if (quoting == Quoting::shell) return quote == 0 || c == '"' || c == '\\' || c == '$' || c == '`';
  return c == '"' || (quote == 0 && (c == '\'' || c == ' '));
}

// The length of the character literal, such as 'a' or '\n', at the start of `text`; 0 if there is none.
std::size_t character_constant_length(std::string_view text) {
  const std::size_t length = text.starts_with("'\\") ? 4 : 3;
  return text.size() >= length && text[0] == '\'' && text[1] != '\'' && text[length - 1] == '\'' ? length : 0;
}

// "C:", "-IC:" and "-input=C:"
bool ends_with_drive(std::string_view word) {
  if (word.size() < 2 || word.back() != ':' || std::isalpha(static_cast<unsigned char>(word.end()[-2])) == 0)
    return false;
  word.remove_suffix(2);
  return word.empty() || word.ends_with('=') || (word.size() == 2 && word.starts_with('-'));
}

// Removes the first word from `text`, and returns it.
std::string take_word(std::string_view& text, Quoting quoting) {
  std::string word;
  char quote = 0;
  bool is_windows_path = false;  // it has begun with a drive, as in -IC:\include, and keeps its backslashes
  std::size_t at = 0;
  for (; at < text.size() && (quote != 0 || !is_space(text[at])); ++at) {
    const char c = text[at];
    is_windows_path |= c == '\\' && ends_with_drive(word);
    const bool is_in_value = quoting == Quoting::build_options && word.find('=') != std::string::npos;
    if (const std::size_t length = character_constant_length(text.substr(at));
        length > 0 && is_in_value && quote == 0 && text[at - 1] != '"') {
      word += text.substr(at, length);
      at += length - 1;
    } else if (c == '\\' && at + 1 < text.size() && is_escaped(text[at + 1], quote, quoting) &&
               (!is_windows_path || text[at + 1] == '"' || text[at + 1] == '\'')) {
      word += text[++at];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      word += c;
    }
  }
  if (quote != 0) throw BadInput(fmt::format("a {} is never closed in: {}", quote, text));
  text.remove_prefix(at);
  return word;
}

std::string quote_for_shell(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=/.,:@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

}  // namespace

std::vector<SpelledWord> split_spelled(std::string_view text, Quoting quoting) {
  std::vector<SpelledWord> words;
  while (true) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    if (text.empty()) return words;
    const std::string_view before = text;
    std::string word = take_word(text, quoting);
    words.push_back({std::move(word), before.substr(0, before.size() - text.size())});
  }
}

Argv split_words(std::string_view text) {
  Argv words;
  for (SpelledWord& spelled : split_spelled(text, Quoting::shell)) words.push_back(std::move(spelled.word));
  return words;
}

std::string shell_quote(const Argv& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + quote_for_shell(word);
  return text;
}

}  // namespace clshrink
