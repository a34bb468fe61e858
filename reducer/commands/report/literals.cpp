#include "reducer/commands/report/literals.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>

#include "reducer/commands/report/public_words.h"

namespace clshrink {
namespace {

template <class Value>
struct Literal {
  Value value;
  std::string suffix;
};

std::optional<Literal<std::uint64_t>> as_integer(std::string text) {
  static const RE2 integer(R"((0[xX][[:xdigit:]]+|0[bB][01]+|\d+)([uUlLzZ]*))");
  if (!text.ends_with('\'')) std::erase(text, '\'');
  std::string digits, suffix;
  if (!RE2::FullMatch(text, integer, &digits, &suffix)) return std::nullopt;
  const bool is_binary = digits.starts_with("0b") || digits.starts_with("0B");
  return {{std::strtoull(digits.c_str() + (is_binary ? 2 : 0), nullptr, is_binary ? 2 : 0), suffix}};
}

std::optional<Literal<double>> as_real(std::string text) {
  static const RE2 real(R"(([\d.]+(?:[eE][+-]?\d+)?|0[xX][[:xdigit:].]+[pP][+-]?\d+)([fFhHlL]?))");
  if (as_integer(text) || text.ends_with('\'')) return std::nullopt;
  std::erase(text, '\'');
  std::string digits, suffix;
  if (!RE2::FullMatch(text, real, &digits, &suffix)) return std::nullopt;
  return {{std::strtod(digits.c_str(), nullptr), suffix}};
}

constexpr std::uint64_t largest_digit = 9;

bool is_common_integer(std::uint64_t value) {
  return value <= largest_digit || std::has_single_bit(value) || (value & (value + 1)) == 0;
}

// One digit, a power of two or one less, or a real number such as 0.5 and 2.0. Every kernel has those.
bool is_common_number(const std::string& literal) {
  static const RE2 plain_real(R"(\d?\.[05]?0*[fFhHlL]?)");
  const auto integer = as_integer(literal);
  return integer ? is_common_integer(integer->value) : RE2::FullMatch(literal, plain_real);
}

}  // namespace

std::map<std::string, std::string> small_stand_ins(const std::set<std::string>& literals) {
  std::map<std::uint64_t, std::uint64_t> integers;
  for (const std::string& literal : literals)
    if (const auto integer = as_integer(literal)) integers[integer->value];
  std::uint64_t last = largest_digit;
  for (auto& [value, stand_in] : integers) {
    stand_in = is_common_integer(value) ? value : last + 1;
    last = std::max(last, stand_in);
  }

  std::map<std::string, std::string> stand_ins;
  int reals = 0, others = 0;
  for (const std::string& literal : literals) {
    if (is_common_number(literal)) continue;
    if (const auto integer = as_integer(literal)) {
      stand_ins[literal] = std::to_string(integers.at(integer->value)) + integer->suffix;
    } else if (const auto real = as_real(literal)) {
      stand_ins[literal] = fmt::format("{}.25{}", ++reals, real->suffix);
    } else {  // a character, or a number with a suffix of the user's
      stand_ins[literal] = std::to_string('A' + others++);
    }
  }
  return stand_ins;
}

std::string look_alike(const std::string& literal) {
  constexpr std::uint64_t smallest = 256, pattern = 0xfaaa'aaaa'aaaa'aaaa;
  if (const auto integer = as_integer(literal); integer && integer->value >= smallest) {
    // It has as many bits, and is nearly the largest that has. It is odd, since compilers have shortcuts for even
    // factors and divisors.
    const std::uint64_t value = pattern >> std::countl_zero(integer->value) | 1U;
    return value == integer->value ? "" : fmt::format("{:#x}{}", value, integer->suffix);
  }
  const auto real = as_real(literal);
  if (!real || !std::isnormal(real->value)) return "";
  return fmt::format("1.1e{}{}", std::lround(std::floor(std::log10(real->value))), real->suffix);
}

std::string without_words(const std::string& literal, bool keeps_ordinary_words) {
  static const RE2 piece(R"((?s)([\w\x80-\xff]{3,})|(\\.|%\w{1,5}\b|.))", RE2::Latin1);
  std::string result, word, other;
  for (re2::StringPiece rest(literal); RE2::Consume(&rest, piece, &word, &other);) {
    const bool stays = keeps_ordinary_words && telling_digits(word).empty() && has_only_ordinary_words(word);
    result += (stays ? word : std::string(word.size(), 'x')) + other;
  }
  return result;
}

std::string telling_digits(const std::string& literal) {
  constexpr std::ptrdiff_t fewest_digits = 5;
  const auto integer = as_integer(literal);
  const std::string suffix = integer ? integer->suffix : as_real(literal).value_or(Literal<double>{}).suffix;
  const std::string number = literal.substr(0, literal.size() - suffix.size());
  const std::string_view start = std::string_view(number).substr(0, number.find_last_not_of("0.") + 1);
  const auto digits = std::ranges::count_if(start, [](unsigned char letter) { return std::isxdigit(letter) != 0; });
  return digits >= fewest_digits && !is_common_number(literal) ? number : "";
}

}  // namespace clshrink
