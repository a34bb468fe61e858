#include "passes/input/lexing.h"

#include <clang/Lex/Lexer.h>
#include <fmt/format.h>

#include <algorithm>

#include "passes/input/files.h"

namespace clshrink::passes {
namespace {

std::string without_splices(std::string text) {
  for (const std::string_view splice : {"\\\r\n", "\\\n", "\\\r"})
    for (std::size_t at = text.find(splice); at != std::string::npos; at = text.find(splice, at))
      text.erase(at, splice.size());
  return text;
}

std::string quoted_name(const SourceFile& file) {
  std::string name = file.path;
  std::ranges::replace_if(name, [](char letter) { return letter == '"' || letter == '\\' || letter == '\n'; }, '_');
  return '"' + name + '"';
}

}  // namespace

clang::LangOptions any_language() {
  clang::LangOptions language;
  language.C99 = language.LineComment = language.HexFloats = language.RawStringLiterals = language.CUDA = 1;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.CPlusPlus17 = language.CPlusPlus20 = 1;
  return language;
}

void for_each_lexeme(const std::string& text, const clang::LangOptions& language,
                     llvm::function_ref<void(const Lexeme&)> take) {
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  lexer.SetCommentRetentionState(true);
  Lexeme next;
  Index done = 0;
  clang::Token raw;
  for (lexer.LexFromRawLexer(raw); raw.isNot(clang::tok::eof); lexer.LexFromRawLexer(raw)) {
    const auto offset = static_cast<Index>(lexer.getBufferLocation() - text.data()) - raw.getLength();
    next.space.append(text, done, offset - done);
    next.starts_line |= raw.isAtStartOfLine();
    done = offset + raw.getLength();
    if (raw.is(clang::tok::comment)) {
      next.space += ' ';
    } else {
      take({std::move(next.space), text.substr(offset, raw.getLength()), offset, raw.getKind(), next.starts_line});
      next = {};
    }
  }
}

std::vector<Token> lex(const std::string& text) {
  std::vector<Token> tokens;
  Index counted = 0, line = 1;
  for_each_lexeme(text, any_language(), [&](const Lexeme& lexeme) {
    for (; counted < lexeme.offset; ++counted)
      line += text[counted] == '\n' || (text[counted] == '\r' && text[counted + 1] != '\n') ? 1 : 0;
    if (!lexeme.starts_line && !tokens.empty() && tokens.back().whole_line) {
      tokens.back().text += (lexeme.space.empty() ? "" : " ") + without_splices(lexeme.text);
    } else {
      tokens.push_back({.text = without_splices(lexeme.text),
                        .origin = {0, line},
                        .starts_line = lexeme.starts_line,
                        .whole_line = lexeme.starts_line && lexeme.kind == clang::tok::hash});
    }
  });
  return tokens;
}

std::vector<Token> lines_of(std::string_view text) {
  std::vector<Token> lines;
  for (Index number = 1; std::string_view line : split_lines(text)) {
    if (line.ends_with('\n')) line.remove_suffix(1);
    lines.push_back({.text = std::string(line), .origin = {0, number++}, .starts_line = true, .whole_line = true});
  }
  return lines;
}

std::vector<std::string> directive_words(const Token& directive) {
  std::vector<std::string> words;
  if (!directive.whole_line) return words;
  for (Token& token : lex(directive.text.substr(1))) words.push_back(std::move(token.text));
  return words;
}

std::string line_directive(Index line, const SourceFile& file) {
  return fmt::format("#line {} {}\n", line, quoted_name(file));
}

std::string system_marker(bool is_system) { return fmt::format("# 1 \"clshrink\"{}\n", is_system ? " 3" : ""); }

void check_limits(const std::vector<Token>& tokens, const std::string& path) {
  if (tokens.size() > max_tokens) {
    throw Refusal(fmt::format(
        "{} has more than {} tokens, which is the limit. Cut out what is plainly not needed first.", path, max_tokens));
  }
  std::size_t depth = 0;
  for (const Token& token : tokens) {
    if (token.text == "(" || token.text == "[" || token.text == "{") ++depth;
    if ((token.text == ")" || token.text == "]" || token.text == "}") && depth > 0) --depth;
    if (depth > deepest_nesting) {
      throw Refusal(fmt::format("{}:{}: brackets nest more than {} deep, which is the limit. Flatten the code first.",
                                path, token.origin.line, deepest_nesting));
    }
  }
}

std::vector<Origin> origins_of_lines(const Source& source) {
  std::vector<Origin> origins(1);
  Origin next{0, 1};
  for (const Token& line : lines_of(source.text)) {
    llvm::StringRef rest = line.text;
    Index number = 0;
    const bool is_directive = rest.consume_front("#line ") && !rest.consumeInteger(10, number);
    const auto named = is_directive ? std::ranges::find(source.files, rest.ltrim(), quoted_name) : source.files.end();
    if (line.text.starts_with("# 1 \"clshrink\"")) {
      origins.emplace_back();
    } else if (named == source.files.end()) {
      origins.push_back({next.file, next.line++});
    } else {
      origins.emplace_back();
      next = {static_cast<Index>(named - source.files.begin()), number};
    }
  }
  return origins;
}

}  // namespace clshrink::passes
