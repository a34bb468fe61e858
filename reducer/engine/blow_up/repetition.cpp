#include "reducer/engine/blow_up/repetition.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <set>
#include <span>
#include <utility>

namespace clshrink {
namespace {

using passes::Kernel;
using passes::Token;

constexpr long fan_out = 4;  // it takes the fewest tokens to reach some thousand copies

// `stem`, lengthened until no name in the kernel is that, with or without a number after it.
std::string unused_stem(const Kernel& kernel, std::string stem) {
  const auto collides = [&](const Token& token) {
    return token.text.starts_with(stem) && token.text.find_first_not_of("0123456789", stem.size()) == std::string::npos;
  };
  while (std::ranges::any_of(kernel.tokens, collides)) stem += '_';
  return stem;
}

// A macro cannot hold a directive.
std::string as_operator(const std::string& directive) {
  const auto pragma = directive.find("pragma");
  if (pragma == std::string::npos) return directive;
  std::string text = "_Pragma(\"";
  for (const char letter : directive.substr(std::min(pragma + sizeof "pragma", directive.size())))
    text += letter == '"' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  return text + "\")";
}

// A macro cannot hold a conditional either. Only the device runs the code that is copied, so its side is taken.
std::vector<Token> device_side(const Kernel& kernel, passes::Span span) {
  std::vector<Token> tokens;
  bool is_for_host = false;
  for (const Token& token : std::span(kernel.tokens).subspan(span.begin, span.size())) {
    const bool is_conditional = token.text.starts_with("#ifdef") || token.text == "#else" || token.text == "#endif";
    if (is_conditional) is_for_host = token.text == "#else";
    if (!is_conditional && !is_for_host && !token.text.empty()) tokens.push_back(token);
  }
  return tokens;
}

// The lines of a macro's definition, one for each statement. Each of the `numbered` names gets the macro's argument as
// its end.
std::vector<Token> macro_lines(const Kernel& kernel, passes::Span statements,
                               const std::set<std::string>& numbered = {}) {
  std::vector<Token> lines;
  Kernel line;
  const std::string argument = unused_stem(kernel, "id");
  const std::vector<Token> tokens = device_side(kernel, statements);
  int parentheses = 0;
  for (const Token& token : tokens) {
    line.tokens.push_back({.text = token.whole_line ? as_operator(token.text) : token.text, .origin = token.origin});
    if (numbered.contains(token.text)) line.tokens.back().text += "_##" + argument;
    parentheses += static_cast<int>(token.text == "(") - static_cast<int>(token.text == ")");
    const bool ends_statement = token.text == ";" || token.text == "{" || token.text == "}";
    if ((ends_statement && parentheses == 0) || &token == &tokens.back()) {
      std::string text = "  " + render(line).text;
      text.replace(text.size() - 1, 1, " \\");
      lines.push_back({.text = text, .origin = line.tokens.front().origin, .whole_line = true});
      line = {};
    }
  }
  return lines;
}

Token line_of(std::string text) { return {.text = std::move(text), .whole_line = true}; }

using Tokens = std::vector<Token>;

void replace(Kernel& kernel, passes::Span span, const Tokens& tokens) {
  kernel.tokens.insert(kernel.tokens.erase(kernel.tokens.begin() + span.begin, kernel.tokens.begin() + span.end),
                       tokens.begin(), tokens.end());
}

Tokens definition_of(const std::string& head, Tokens lines) {
  lines.insert(lines.begin(), line_of(fmt::format("#define {} \\", head)));
  lines.back().text.resize(lines.back().text.size() - 2);
  return lines;
}

// Our own loop, from its pragma on. Only its head and its braces are kept.
struct OwnLoop {
  explicit OwnLoop(const Kernel& kernel) {
    const auto index = [&](auto at) { return static_cast<passes::Index>(at - kernel.tokens.begin()); };
    const auto first = std::ranges::find_if(kernel.tokens, &Token::kept);
    whole = {index(first),
             index(std::find_if(kernel.tokens.rbegin(), kernel.tokens.rend(), std::mem_fn(&Token::kept)).base())};
    body = {index(std::ranges::find(first, kernel.tokens.end(), "{", &Token::text)), whole.end};
  }
  passes::Span whole, body;
};

// Without __COUNTER__, each macro passes its argument on with one more letter, so that no two copies get the same.
bool passes_id_on(const Scaled& scaled) { return scaled.form == Form::programs && !scaled.weight.has_counter; }

// Each is a sum of smaller ones.
Tokens sums_up_to(const Scaled& scaled, long count) {
  Tokens lines;
  const std::vector<long> counts = counts_up_to(count);
  const std::string id = unused_stem(scaled.kernel, "id");
  for (auto size = std::next(counts.begin()); size != counts.end(); ++size) {
    std::string line = "#define " + setting_for(scaled, *size) + (passes_id_on(scaled) ? '(' + id + ')' : "");
    long left = *size;
    char letter = 'a';
    for (auto term = std::make_reverse_iterator(size); left > 0; ++term) {
      for (; left >= *term; left -= *term)
        line += ' ' + setting_for(scaled, *term) + (passes_id_on(scaled) ? fmt::format("({}##{})", id, letter++) : "");
    }
    lines.push_back(line_of(line));
  }
  return lines;
}

Tokens knob_lines(const Scaled& scaled) {
  const bool has_macros = scaled.form != Form::number;
  const std::string knob = knob_for(scaled.kernel);
  const long count = scaled.count / scaled.trips;
  Tokens lines = has_macros ? sums_up_to(scaled, count) : Tokens();
  lines.insert(lines.end(), {line_of("#ifndef " + knob),
                             line_of(fmt::format("#define {} {} // the size{}", knob, setting_for(scaled, count),
                                                 has_macros ? ": any macro above" : "")),
                             line_of("#endif")});
  if (!scaled.name.empty()) lines.push_back(line_of(fmt::format("#define {} {}", scaled.name, knob)));
  return lines;
}

// Moves the functions into a macro, and puts the uses of it after them.
void copy_functions(Kernel& kernel, const Scaled& scaled) {
  const passes::Weight::Copied& copied = scaled.copied();
  const bool is_knob = scaled.form == Form::programs;
  const std::string macro = passes_id_on(scaled) ? setting_for(scaled, 1) : unused_stem(scaled.kernel, "PROGRAM");
  const std::string id = unused_stem(kernel, "id");
  Tokens lines;
  for (const passes::Span item : copied.items)
    std::ranges::move(macro_lines(kernel, item, copied.names), std::back_inserter(lines));
  lines = definition_of(fmt::format("{}({})", macro, id), lines);
  if (is_knob && !passes_id_on(scaled)) {
    // An argument is expanded before it is pasted only if it passes through another macro.
    const std::string numbered = unused_stem(scaled.kernel, "NUMBERED");
    lines.push_back(line_of(fmt::format("#define {0}({1}) {2}({1})", numbered, id, macro)));
    lines.push_back(line_of(fmt::format("#define {} {}(__COUNTER__)", setting_for(scaled, 1), numbered)));
  }
  if (is_knob) {
    std::ranges::move(knob_lines(scaled), std::back_inserter(lines));
    lines.push_back(line_of(knob_for(scaled.kernel) + (passes_id_on(scaled) ? "(copy)" : "")));
  }
  for (long copy = 1; copy <= scaled.programs && !is_knob; ++copy)
    lines.push_back(line_of(fmt::format("{}({})", macro, copy)));
  for (const passes::Span item : std::views::reverse(copied.items)) replace(kernel, item, std::exchange(lines, {}));
}

// Puts the knob in the place of the loop, and gives the loop's macro. Blanks keep the places of all other tokens.
Tokens take_loop_out(Kernel& kernel, const Scaled& scaled) {
  const OwnLoop loop(kernel);
  for (Token& token : kernel.tokens)
    if (token.constant == scaled.constant) token.text = std::to_string(scaled.trips);
  const Tokens macro =
      definition_of(setting_for(scaled, 1), macro_lines(kernel, scaled.trips > 1 ? loop.whole : loop.body));
  std::fill(kernel.tokens.begin() + loop.whole.begin, kernel.tokens.begin() + loop.whole.end, Token());
  kernel.tokens[loop.whole.begin].text = knob_for(scaled.kernel);
  return macro;
}

}  // namespace

void Scaled::set_count(long value) {
  count = value;
  for (Token& token : kernel.tokens)
    if (form != Form::programs && token.constant == constant) token.text = std::to_string(value);
}

Scaled with_own_loop(Kernel kernel) {
  const passes::Index constant = passes::constant_named(passes::repeat_marker);
  const auto marker = std::ranges::find(kernel.tokens, passes::repeat_marker, &Token::text);
  auto brace = marker + 1;
  for (int depth = 1; depth > 0; depth += static_cast<int>(brace->text == "{") - static_cast<int>(brace->text == "}"))
    ++brace;
  marker[1].kept = brace->kept = true;
  const std::string counter = unused_stem(kernel, "copy");
  Tokens head{line_of("#pragma unroll")};
  for (const std::string_view word : {"for", "(", "int", "@", "=", "0", ";", "@", "<", "1", ";", "@", "++", ")"})
    head.push_back({.text = word == "@" ? counter : std::string(word), .constant = word == "1" ? constant : 0});
  for (Token& token : head) token.id = kernel.next_id++, token.kept = true;
  const auto at = static_cast<passes::Index>(marker - kernel.tokens.begin());
  replace(kernel, {at, at + 1}, head);
  constexpr long longest_loop = 1 << 14;  // that the estimate follows
  return {.kernel = std::move(kernel), .form = Form::macros, .constant = constant, .most = longest_loop};
}

std::string counter_of(const Scaled& scaled) {
  return scaled.kernel.tokens[OwnLoop(scaled.kernel).body.begin - 3].text;
}

Kernel with_loop_released(const Scaled& scaled) {
  Kernel kernel = scaled.kernel;
  for (Token& token : kernel.tokens)
    if (std::exchange(token.kept, false)) token.constant = 0;
  return kernel;
}

Scaled without_forced_inlining(Scaled scaled) {
  constexpr std::array attribute{"__attribute__", "(", "(", "always_inline", ")", ")"};
  Tokens& tokens = scaled.kernel.tokens;
  while (scaled.form == Form::macros) {
    const auto found = std::ranges::search(tokens, attribute, {}, &Token::text);
    if (found.empty()) break;
    tokens.erase(found.begin(), found.end());
  }
  return scaled;
}

Kernel with_knob(const Scaled& scaled) {
  Kernel kernel = scaled.kernel;
  if (!scaled.has_knob()) return kernel;
  Tokens definitions;
  if (scaled.form == Form::macros) definitions = take_loop_out(kernel, scaled);
  if (scaled.form != Form::programs) std::ranges::move(knob_lines(scaled), std::back_inserter(definitions));
  const std::string name = scaled.name.empty() ? knob_for(scaled.kernel) : scaled.name;
  for (Token& token : kernel.tokens)
    if (scaled.form == Form::number && token.constant == scaled.constant) token.text = name;
  if (scaled.form == Form::programs || scaled.programs > 1) copy_functions(kernel, scaled);
  std::erase_if(kernel.tokens, [](const Token& token) { return token.text.empty(); });
  // The macro of a block reads best just before the function that uses it.
  auto place =
      std::ranges::find_if(kernel.tokens, [](const Token& token) { return !token.text.starts_with("#include"); });
  if (scaled.form == Form::macros && scaled.can_copy_program())
    place = kernel.tokens.begin() + scaled.copied().items.front().begin;
  kernel.tokens.insert(place, definitions.begin(), definitions.end());
  return kernel;
}

std::string with_one_program(std::string text) {
  RE2::GlobalReplace(&text, R"((?m)^PROGRAM_*\(([2-9]|\d\d+)\)$)", "");
  return text;
}

std::string knob_for(const Kernel& kernel) { return unused_stem(kernel, "COPIES"); }

std::string setting_for(const Scaled& scaled, long count) {
  return (scaled.form == Form::number ? "" : unused_stem(scaled.kernel, "X")) + std::to_string(count);
}

long rounded(const Scaled& scaled, double count) {
  // Few sizes may lie between too little memory and a blow-up in an earlier pass.
  constexpr double most = 1e9, steps_in_a_doubling = 8;
  count = std::clamp(count / static_cast<double>(scaled.trips), 1.0, most);
  if (scaled.is_power_of_two) return std::lround(std::exp2(std::round(std::log2(count))));
  const double step = scaled.form == Form::number
                          ? std::max(1.0, std::pow(10, std::floor(std::log10(count)) - 1))
                          : std::max(1.0, std::exp2(std::floor(std::log2(count))) / steps_in_a_doubling);
  return scaled.trips * std::lround(step * std::round(count / step));
}

std::vector<long> counts_up_to(long count) {
  std::set<long> counts{1, std::max(1L, count / 4), std::max(1L, count / 2), count};
  for (long power = 1; power < count / 4; power *= fan_out) counts.insert(power);
  return {counts.begin(), counts.end()};
}

}  // namespace clshrink
