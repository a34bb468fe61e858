// A kernel as a list of tokens. Each keeps its identity and its origin through all changes.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clshrink::passes {

using Index = std::uint32_t;

// Half-open. A default span is no place at all, and a change that needs it is dropped.
struct Span {
  static constexpr Index nowhere = UINT32_MAX;
  Index begin = nowhere;
  Index end = nowhere;

  bool valid() const { return begin != nowhere && end != nowhere && begin <= end; }
  Index size() const { return valid() ? end - begin : 0; }
  bool holds(Span inner) const { return valid() && inner.valid() && begin <= inner.begin && inner.end <= end; }
  auto operator<=>(const Span&) const = default;
};

struct Origin {
  Index file = 0;  // in Source::files
  Index line = 0;  // 0 for a token that a change made up
  bool operator==(const Origin&) const = default;
};

struct Token {
  std::string text;
  Index id = 0;
  Origin origin;
  Index constant = 0;  // numbers that share one, other than 0, stand for one macro or one size
  bool starts_line = false;
  bool whole_line = false;  // a directive, or a line of text that must not be taken apart
  bool kept = false;        // between "clshrink: keep" and "clshrink: end"
};

struct Kernel {
  std::vector<Token> tokens;
  Index next_id = 0;
};

// A kernel's text, and the bytes of each token in it.
struct Text {
  std::string text;
  std::vector<Span> tokens;
};

// Line breaks stay where the tokens had them.
Text render(const Kernel& kernel);

// The strict order that every gain must go down in, so that every reduction ends.
struct Size {
  std::size_t tokens = 0;
  bool lacks_kernel_function = false;
  std::size_t bytes = 0;
  double numbers = 0;  // the sum of the literals
  auto operator<=>(const Size&) const = default;
};
Size size_of(const Kernel& kernel);

// 1, but for a whole line: then the words and signs in it.
std::size_t token_count(const Token& token);

// Equal for kernels with equal tokens, whatever their layout.
std::uint64_t fingerprint(const Kernel& kernel);

// The Token::constant of the number that a macro stands for.
Index constant_named(std::string_view macro);

bool is_word(std::string_view token);

// Each with its end, which for Clang is LF, CRLF or CR.
std::vector<std::string_view> split_lines(std::string_view text);

}  // namespace clshrink::passes
