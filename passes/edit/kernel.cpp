#include "passes/edit/kernel.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <set>

namespace clshrink::passes {
namespace {

bool in_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// A space is left out only where no two tokens can fuse.
bool needs_space(const std::string& left, const std::string& right) {
  if (left == "(" || left == "[") return false;
  if (right == ")" || right == "]" || right == "," || right == ";") return false;
  if (left == "::") return !is_word(right);
  static const std::set<std::string_view> keywords{"return",  "typename",  "using",  "const",  "constexpr",
                                                   "static",  "inline",    "public", "struct", "class",
                                                   "typedef", "namespace", "new"};
  if (right == "::") return !is_word(left) || keywords.contains(left);
  if (right == "(" || right == "[" || right == "->" || right == ".") return !is_word(left) && left != "]";
  return !((left == "." || left == "->") && is_word(right));
}

}  // namespace

bool is_word(std::string_view token) {
  return !token.empty() && !is_digit(token.front()) && std::ranges::all_of(token, in_word);
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size())) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

Text render(const Kernel& kernel) {
  constexpr std::size_t deepest_indent = 16;
  Text result;
  result.tokens.reserve(kernel.tokens.size());
  std::string& text = result.text;
  std::size_t depth = 0;
  const Token* previous = nullptr;
  for (const Token& token : kernel.tokens) {
    if (token.text == "}" && depth > 0) --depth;
    if (previous != nullptr && (token.starts_line || token.whole_line || previous->whole_line)) {
      text += '\n';
      if (!token.whole_line) text.append(2 * std::min(depth, deepest_indent), ' ');
    } else if (previous != nullptr && needs_space(previous->text, token.text)) {
      text += ' ';
    }
    result.tokens.push_back({static_cast<Index>(text.size()), static_cast<Index>(text.size() + token.text.size())});
    text += token.text;
    if (token.text == "{") ++depth;
    previous = &token;
  }
  text += '\n';
  return result;
}

std::size_t token_count(const Token& token) {
  if (!token.whole_line) return 1;
  std::size_t count = 0;
  char previous = ' ';
  for (const char letter : token.text.substr(0, token.text.find("//"))) {
    if (std::isspace(static_cast<unsigned char>(letter)) == 0 && !(in_word(letter) && in_word(previous))) ++count;
    previous = letter;
  }
  return std::max<std::size_t>(count, 1);
}

Size size_of(const Kernel& kernel) {
  Size size{.lacks_kernel_function = true};
  for (const Token& token : kernel.tokens) {
    size.tokens += token_count(token);
    size.bytes += token.text.size();
    if (token.text == "kernel" || token.text == "__kernel" || token.text == "__global__")
      size.lacks_kernel_function = false;
    if (is_digit(token.text[0])) size.numbers += std::strtod(token.text.c_str(), nullptr);
  }
  return size;
}

Index constant_named(std::string_view macro) { return static_cast<Index>(std::hash<std::string_view>{}(macro)) | 1U; }

std::uint64_t fingerprint(const Kernel& kernel) {
  constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;
  std::uint64_t hash = kernel.tokens.size();
  for (const Token& token : kernel.tokens)
    hash = (hash ^ (hash >> 29)) * multiplier + std::hash<std::string>{}(token.text);
  return hash;
}

}  // namespace clshrink::passes
