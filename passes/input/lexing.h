// Text into tokens, with no preprocessing. Nothing here can be made to crash by a pragma or a macro.
#pragma once

#include <clang/Basic/LangOptions.h>
#include <clang/Basic/TokenKinds.h>

#include "passes/protocol/requests.h"

namespace clshrink::passes {

// For a raw lexer that knows the tokens of all our languages.
clang::LangOptions any_language();

struct Lexeme {
  std::string space;  // before it, with the comments gone
  std::string text;
  Index offset = 0;
  clang::tok::TokenKind kind = clang::tok::unknown;
  bool starts_line = false;
};
void for_each_lexeme(const std::string& text, const clang::LangOptions& language,
                     llvm::function_ref<void(const Lexeme&)> take);

// Each directive is one token. Origins have the line in `text`.
std::vector<Token> lex(const std::string& text);

// Each line is one token, which keeps its CR.
std::vector<Token> lines_of(std::string_view text);

// The tokens after a directive's '#'. None for any other token.
std::vector<std::string> directive_words(const Token& directive);

// The directive that makes the next line count as `line` of `file`.
std::string line_directive(Index line, const SourceFile& file);

// The line that makes the text after it a system header's, or the user's again. A #line keeps that as it is.
std::string system_marker(bool is_system);

// For each line of Source::text, from 1, where it came from. Our own #line directives have no origin.
std::vector<Origin> origins_of_lines(const Source& source);

// Throws Refusal if there are too many tokens, or brackets nest too deep.
void check_limits(const std::vector<Token>& tokens, const std::string& path);

}  // namespace clshrink::passes
