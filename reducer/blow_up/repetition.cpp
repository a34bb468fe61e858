#include "reducer/blow_up/repetition.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace clshrink {
namespace {

using passes::Kernel;
using passes::Token;

constexpr long fan_out = 4;  // it takes the fewest tokens to reach some thousand copies

constexpr long trips_in_a_macro = 16;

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

// A line for each statement.
std::vector<Token> macro_lines(const Kernel& kernel, passes::Span statements) {
  std::vector<Token> lines;
  Kernel line;
  std::size_t braces = 1;
  int parentheses = 0;
  for (passes::Index at = statements.begin; at < statements.end; ++at) {
    const Token& token = kernel.tokens[at];
    line.tokens.push_back({.text = token.whole_line ? as_operator(token.text) : token.text, .origin = token.origin});
    parentheses += static_cast<int>(token.text == "(") - static_cast<int>(token.text == ")");
    if (token.text == "}" && braces > 1) --braces;
    const bool ends_statement = token.text == ";" || token.text == "{" || token.text == "}";
    if ((ends_statement && parentheses == 0) || at + 1 == statements.end) {
      std::string text = std::string(2 * braces, ' ') + render(line).text;
      text.replace(text.size() - 1, 1, " \\");
      lines.push_back({.text = text, .origin = line.tokens.front().origin, .whole_line = true});
      line = {};
    }
    if (token.text == "{") ++braces;
  }
  return lines;
}

Token line_of(std::string text) { return {.text = std::move(text), .whole_line = true}; }

std::string loop_header(const Kernel& kernel, const std::string& trips) {
  return fmt::format("for (int {0} = 0; {0} < {1}; {0}++)", unused_stem(kernel, "copy"), trips);
}

std::vector<Token> macros_for(const Scaled& scaled) {
  std::vector<Token> lines = macro_lines(scaled.kernel, scaled.unit.statements);
  const bool has_loop = scaled.form == Scaled::Form::macros_of_loops;
  const std::string loop =
      has_loop ? R"(_Pragma("unroll") )" + loop_header(scaled.kernel, std::to_string(trips_in_a_macro)) : "";
  lines.insert(lines.begin(), line_of(fmt::format("#define {} {} {{ \\", setting_for(scaled, 1), loop)));
  const std::string steps = fmt::format("{}", fmt::join(scaled.unit.steps, " "));
  lines.push_back(line_of(has_loop ? steps + " }" : "} " + steps));

  std::set<long> sizes(scaled.other_sizes.begin(), scaled.other_sizes.end());
  sizes.insert(scaled.copies);
  for (const long power : sizes_below(*sizes.begin())) sizes.insert(power);
  // Each is a sum of smaller ones.
  for (auto size = std::next(sizes.begin()); size != sizes.end(); ++size) {
    std::string line = "#define " + setting_for(scaled, *size);
    long left = *size;
    for (auto term = std::make_reverse_iterator(size); left > 0; ++term)
      for (; left >= *term; left -= *term) line += ' ' + setting_for(scaled, *term);
    lines.push_back(line_of(line));
  }
  return lines;
}

}  // namespace

std::string knob_for(const Kernel& kernel) { return unused_stem(kernel, "COPIES"); }

std::string setting_for(const Scaled& scaled, long copies) {
  return (scaled.form == Scaled::Form::loop ? "" : unused_stem(scaled.kernel, "X")) + std::to_string(copies);
}

long copies_in_all(const Scaled& scaled) {
  return scaled.copies * (scaled.form == Scaled::Form::macros_of_loops ? trips_in_a_macro : 1);
}

Scaled in_form(Scaled scaled, Scaled::Form form) {
  const long copies = copies_in_all(scaled);
  scaled.copies = form == Scaled::Form::macros_of_loops ? (copies + trips_in_a_macro / 2) / trips_in_a_macro : copies;
  scaled.form = form;
  return scaled;
}

std::vector<long> sizes_below(long copies) {
  std::vector<long> sizes;
  for (long power = 1; power < copies; power *= fan_out) sizes.insert(sizes.begin(), power);
  return sizes;
}

Kernel repeat(const Scaled& scaled) {
  const Kernel& kernel = scaled.kernel;
  const passes::Unit& unit = scaled.unit;
  if (!unit.statements.valid()) return kernel;
  const bool is_loop = scaled.form == Scaled::Form::loop;
  const std::string knob = knob_for(kernel);
  Kernel result{.next_id = kernel.next_id};
  const auto keep = [&](std::size_t begin, std::size_t end) {
    result.tokens.insert(result.tokens.end(), kernel.tokens.data() + begin, kernel.tokens.data() + end);
  };
  const auto add = [&](Token token) {
    token.id = result.next_id++;
    result.tokens.push_back(std::move(token));
  };
  keep(0, unit.function_begin);
  if (!is_loop) std::ranges::for_each(macros_for(scaled), add);
  add(line_of("#ifndef " + knob));
  add(line_of(fmt::format("#define {} {} // the size{}", knob, setting_for(scaled, scaled.copies),
                          is_loop ? "" : ": any macro above")));
  add(line_of("#endif"));
  keep(unit.function_begin, unit.statements.begin);
  if (is_loop) {
    add(line_of("#pragma unroll"));
    add(line_of(loop_header(kernel, knob) + " {"));
    keep(unit.statements.begin, unit.statements.end);
    add(line_of(fmt::format("{} }}", fmt::join(unit.steps, " "))));
  } else {
    add({.text = knob, .starts_line = true});
  }
  keep(unit.statements.end, kernel.tokens.size());
  return result;
}

}  // namespace clshrink
