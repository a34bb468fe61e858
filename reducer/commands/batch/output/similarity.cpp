#include "reducer/commands/batch/output/similarity.h"

#include <algorithm>
#include <map>

#include "oracle/base/to_re2.h"

namespace clshrink::batch {
namespace {

using Kind = Lexeme::Kind;

struct Rule {
  Rule(Kind kind, const std::string& pattern) : kind(kind), pattern(pattern, RE2::Latin1) {}
  Kind kind;
  RE2 pattern;
};

// The first that fits applies.
const Rule rules[] = {
    {Kind::space, R"(\s+)"},
    {Kind::comment, R"((?s)//[^\n]*|/\*.*?\*/)"},
    {Kind::directive, R"(#[^\n]*)"},
    {Kind::string, R"("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"},
    {Kind::number, number_pattern},
    {Kind::keyword,
     R"((?:(?:__)?(?:kernel|global|local|constant|private|generic|read_only|write_only|read_write)|__attribute__|)"
     R"(break|case|const|continue|default|do|else|enum|extern|for|goto|if|inline|restrict|return|sizeof|static|)"
     R"(struct|switch|typedef|union|volatile|while)\b)"},
    {Kind::type,
     R"((?:(?:u?(?:char|short|int|long)|half|float|double)(?:2|3|4|8|16)?|bool|void|(?:un)?signed|\w+_t)\b)"},
    {Kind::name, R"(\w+)"},
    {Kind::sign, R"((?s).)"},
};

}  // namespace

std::vector<Lexeme> lexemes_of(std::string_view code) {
  std::vector<Lexeme> lexemes;
  while (!code.empty()) {
    for (const Rule& rule : rules) {
      re2::StringPiece rest(code.data(), code.size());
      if (!RE2::Consume(&rest, rule.pattern)) continue;
      lexemes.push_back({rule.kind, code.substr(0, code.size() - rest.size())});
      code.remove_prefix(lexemes.back().text.size());
      break;
    }
  }
  return lexemes;
}

Trigrams trigrams_of(std::string_view code) {
  std::vector<Lexeme> tokens = lexemes_of(code);
  std::erase_if(tokens, [](const Lexeme& token) { return token.kind == Kind::space || token.kind == Kind::comment; });

  // A name that is first seen as a call inside a function is a built-in, and may be the very cause.
  std::map<std::string_view, bool> is_built_in;
  int depth = 0;
  std::vector<std::string> words;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    auto [kind, text] = tokens[at];
    depth += (text == "{") - (text == "}");
    const bool is_call = depth > 0 && at + 1 < tokens.size() && tokens[at + 1].text == "(";
    if (kind == Kind::name && !is_built_in.try_emplace(text, is_call).first->second) text = "name";
    if (kind == Kind::number) text = "0";
    if (kind == Kind::keyword && text.starts_with("__")) text.remove_prefix(2);
    words.emplace_back(text);
  }
  words.resize(std::max<std::size_t>(words.size(), 3));
  Trigrams shape;
  for (std::size_t at = 2; at < words.size(); ++at) shape.insert(words[at - 2] + ' ' + words[at - 1] + ' ' + words[at]);
  return shape;
}

bool are_alike(const Trigrams& one, const Trigrams& other) {
  // The threshold is high, since merging two different failures is worse than listing one failure twice.
  constexpr double min_overlap = 0.75;
  const auto shared =
      static_cast<double>(std::ranges::count_if(one, [&](const auto& run) { return other.contains(run); }));
  return shared >= min_overlap * (static_cast<double>(one.size() + other.size()) - shared);
}

}  // namespace clshrink::batch
