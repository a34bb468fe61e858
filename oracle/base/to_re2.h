#pragma once

#include <re2/re2.h>

#include <string_view>

namespace clshrink {

// RE2 takes Abseil's string_view, which on Debian 13 is not the standard one.
inline re2::StringPiece to_re2(std::string_view text) { return {text.data(), text.size()}; }

// A number as the preprocessor reads it, with any suffix.
inline const std::string number_pattern = R"(\.?\d(?:[eEpP][+-]|[\w.])*)";

// What the pattern's first group holds in each match.
inline std::vector<std::string> matches_in(std::string_view text, const RE2& pattern) {
  std::vector<std::string> matches;
  std::string match;
  for (re2::StringPiece rest = to_re2(text); RE2::FindAndConsume(&rest, pattern, &match);) matches.push_back(match);
  return matches;
}

// With `replacement(match)` for each match. The pattern's first group must be all of it.
std::string replace_matches(std::string_view text, const RE2& pattern, const auto& replacement) {
  std::string result;
  re2::StringPiece rest = to_re2(text), match;
  for (const char* from = rest.data(); RE2::FindAndConsume(&rest, pattern, &match); from = rest.data())
    result.append(from, match.data()) += replacement(std::string(match.data(), match.size()));
  return result.append(rest.data(), rest.size());
}

}  // namespace clshrink
