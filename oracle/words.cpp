#include "oracle/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "oracle/errors.h"
#include "oracle/worker/message.h"

namespace clshrink::oracle {
namespace {

bool is_space(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }

// `escapes(c, quote)` says whether a backslash before `c` is dropped, inside `quote` or outside any (0).
Words split(std::string_view text, bool (*escapes)(char, char)) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && is_space(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\\' && quote != '\'' && i + 1 < text.size() && escapes(text[i + 1], quote)) {
      words.back() += text[++i];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw BadInput(fmt::format("a {} is never closed in: {}", quote, text));
  return words;
}

std::string join(const Words& words, std::string (*quote)(const std::string&)) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + quote(word);
  return text;
}

std::string quote_for_shell(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=/.,:@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return "'" + worker::replace_all(word, "'", R"('\'')") + "'";
}

// Drivers know double quotes best, and some only around the value: -I"my kernels" -DT="unsigned int"
std::string quote_option(const std::string& option) {
  const std::size_t special = option.find_first_of(" \t\n\v\f\r\"'\\");
  const bool plain = option.find_first_of(" \t\n\v\f\r\"'") == std::string::npos && !option.ends_with('\\');
  if (plain && !option.empty()) return option;
  const std::size_t equals = option.find('=');
  const std::size_t start = option.starts_with("-I") ? 2 : equals < special ? equals + 1 : 0;
  const std::size_t end = option.find_last_not_of('\\') + 1;  // a last backslash would escape the closing quote
  const std::string inside = worker::replace_all(option.substr(start, end - start), "\"", "\\\"");
  return option.substr(0, start) + '"' + inside + '"' + (end < option.size() ? "'" + option.substr(end) + "'" : "");
}

}  // namespace

Words split_words(std::string_view text) {
  return split(text, [](char c, char quote) { return quote == 0 || c == '"' || c == '\\' || c == '$' || c == '`'; });
}

Words split_options(std::string_view text) {
  return split(text, [](char c, char quote) { return c == '"' || (quote == 0 && (c == '\'' || c == ' ')); });
}

std::string shell_quote(const Words& words) { return join(words, quote_for_shell); }

std::string join_options(const Words& options) { return join(options, quote_option); }

}  // namespace clshrink::oracle
