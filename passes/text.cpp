// Passes that need only tokens. Lines and tokens are for what no other pass understands.
#include <llvm/ADT/StringExtras.h>

#include <map>

#include "passes/ast/program.h"
#include "passes/ast/rewrite.h"
#include "passes/passes.h"
#include "passes/protocol/requests.h"

namespace clshrink::passes {
namespace {

// How many more brackets a token opens than it closes. A token may be a whole line.
long opened_by(std::string_view token) {
  if (token.starts_with('"') || token.starts_with('\'') || token.starts_with('#')) return 0;
  const auto count = [&](std::string_view brackets) {
    return std::ranges::count_if(token, [&](char letter) { return brackets.find(letter) != std::string_view::npos; });
  };
  return count("([{") - count(")]}");
}

bool ends_line(const Tokens& tokens, Index token) {
  return tokens.is_whole_line(token) || tokens[token] == ";" || (tokens[token] == "}" && tokens[token + 1] != ";");
}

}  // namespace

// static const unsigned int x __attribute__((aligned(8)))  ->  int x
void remove_qualifiers(const Program& program, Changes& changes) {
  static const std::map<std::string_view, Risk> risks{{"const", Risk::cosmetic},    {"restrict", Risk::cosmetic},
                                                      {"private", Risk::cosmetic},  {"read_only", Risk::cosmetic},
                                                      {"signed", Risk::cosmetic},   {"static", Risk::slight},
                                                      {"inline", Risk::slight},     {"extern", Risk::slight},
                                                      {"volatile", Risk::moderate}, {"unsigned", Risk::slight}};
  const Tokens& tokens = program.tokens();
  for (Index token = 0; token < tokens.size(); ++token) {
    std::string_view word = tokens[token];
    if (word == "__attribute__")
      changes.offer(Risk::moderate, Rewrite().remove({token, tokens.bracketed(token + 1).end}));
    if (word.starts_with("__")) word.remove_prefix(2);
    const auto known = risks.find(word);
    if (known == risks.end() || (word == "static" && program.is_cpp() && tokens[token + 1] == "constexpr")) continue;
    const std::string_view next = tokens[token + 1];
    if (word == "unsigned" && (next == "char" || next == "short" || next == "int" || next == "long")) {
      changes.offer(Risk::cosmetic, Rewrite().replace({token, token + 2}, "u" + std::string(next)));
    } else if (word == "static" && next == "inline") {
      changes.offer(known->second, Rewrite().remove({token, token + 2}));  // "inline" alone defines nothing in C99
    } else {
      changes.offer(known->second, Rewrite().remove(single_token(token)));
    }
  }
}

// A pragma goes, or a whole conditional; or one branch of it stays.
void remove_directives(const Program& program, Changes& changes) {
  const Tokens& tokens = program.tokens();
  std::vector<std::vector<Index>> open;  // for each conditional, its directives so far
  for (Index token = 0; token < tokens.size(); ++token) {
    if (!tokens.is_directive(token)) continue;
    const llvm::StringRef directive = llvm::StringRef(tokens[token]).drop_front().ltrim();
    if (directive.starts_with("if")) {
      open.push_back({token});
    } else if (directive.starts_with("el") && !open.empty()) {
      open.back().push_back(token);
    } else if (directive.starts_with("endif") && !open.empty()) {
      open.back().push_back(token);
      const Span whole{open.back().front(), token + 1};
      changes.offer(Risk::full, Rewrite().remove(whole));
      for (std::size_t branch = 1; branch < open.back().size(); ++branch) {
        changes.offer(Risk::moderate, Rewrite().keep_only(whole, {open.back()[branch - 1] + 1, open.back()[branch]}));
      }
      open.pop_back();
    } else if (!directive.starts_with("include")) {
      changes.offer(directive.contains("unroll") ? Risk::high : Risk::slight, Rewrite().remove(single_token(token)));
    }
  }
}

// A statement or declaration goes, as far as its punctuation shows one; or a line, with the block that it opens.
void remove_lines(const Program& program, Changes& changes) {
  const Tokens& tokens = program.tokens();
  std::vector<Index> begins{0};  // where the current run began, at each depth
  for (Index token = 0; token < tokens.size(); ++token) {
    const long depth = std::max(1L, static_cast<long>(begins.size()) + opened_by(tokens[token]));
    const bool opens = depth > static_cast<long>(begins.size());
    begins.resize(depth, token + 1);
    if (opens || (!ends_line(tokens, token) && token + 1 < tokens.size())) continue;
    changes.offer(Risk::full, Rewrite().remove({begins.back(), token + 1}));
    begins.back() = token + 1;
  }
}

// Any line of the kernel as it will be saved goes.
void remove_printed_lines(const Program& program, Changes& changes) {
  const Tokens& tokens = program.tokens();
  Kernel kernel;
  for (Index token = 0; token < tokens.size(); ++token)
    kernel.tokens.push_back({.text = std::string(tokens[token]), .whole_line = tokens.is_directive(token)});
  const auto letters_in = [](std::string_view text) { return std::ranges::count_if(text, std::not_fn(llvm::isSpace)); };
  const std::string printed = lay_out({kernel});
  Index end = 0;
  long letters = 0;  // of the lines so far, less those of the tokens so far
  for (const std::string_view line : split_lines(printed)) {
    const Index begin = end;
    for (letters += letters_in(line); letters > 0 && end < tokens.size(); ++end) letters -= letters_in(tokens[end]);
    changes.offer(Risk::full, Rewrite().remove({begin, end}));
  }
}

// f(a, b);  ->  f();  or f a, b;  or any one token less
void remove_tokens(const Program& program, Changes& changes) {
  const Tokens& tokens = program.tokens();
  for (Index token = 0; token < tokens.size(); ++token) {
    if (const Span nested = tokens.bracketed(token); nested.valid()) {
      changes.offer(Risk::full, Rewrite().remove(inside(nested)));
      changes.offer(Risk::full, Rewrite().keep_only(nested, inside(nested)));
    } else if (!llvm::is_contained({")", "]", "}", "kernel", "__kernel", "__global__"}, tokens[token])) {
      changes.offer(Risk::full, Rewrite().remove(tokens.with_comma(single_token(token))));
    }
  }
}

}  // namespace clshrink::passes
