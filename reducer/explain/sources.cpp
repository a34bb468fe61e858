// Where the reduced kernel came from.
#include <fmt/format.h>

#include <algorithm>

#include "reducer/explain/context.h"

namespace clshrink {
namespace {

using LineSet = std::set<OriginalSource::Line>;

// Laying the kernel out has changed nothing but its white space, and where the lines of a macro end.
std::ptrdiff_t non_space_bytes(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char letter) { return std::isspace(letter) == 0 && letter != '\\'; });
}

LineSet lines_within(const OriginalSource& original, const passes::Outline::Function& function, const LineSet& lines) {
  const OriginalSource::Line first = original.line_at(function.bytes.begin),
                             last = original.line_at(function.bytes.end);
  return first <= last ? LineSet(lines.lower_bound(first), lines.upper_bound(last)) : LineSet{};
}

}  // namespace

LineSet ExplainContext::surviving_lines() const {
  LineSet lines;
  for (const Origin& origin : origins)
    if (origin.line != 0 && origin.code.find_first_not_of("{}(); \\") != std::string::npos)
      lines.insert({origin.file, origin.line});
  return lines;
}

bool ExplainContext::has_survived(const passes::Outline::Function& function, const LineSet& surviving) const {
  return !lines_within(original, function, surviving).empty();
}

OriginalSource::Line ExplainContext::origin_of(passes::Index offset) const {
  std::ptrdiff_t before = non_space_bytes(std::string_view(reduced.kernel).substr(0, offset));
  OriginalSource::Line nearest;  // for code that the reduction made up
  for (auto origin = origins.begin(); origin != origins.end() && before >= 0; ++origin) {
    if (origin->line != 0) nearest = {origin->file, origin->line};
    before -= non_space_bytes(origin->code);
  }
  return nearest;
}

void find_sources(const ExplainContext& context, Explanation& explanation) {
  const OriginalSource& original = context.original;
  LineSet rest = context.surviving_lines();
  for (const auto& function : original.outline().functions) {
    const LineSet own = lines_within(original, function, rest);
    if (!own.empty()) explanation.sources.push_back(fmt::format("{}(): {}", function.name, original.in_words(own)));
    for (const OriginalSource::Line& line : own) rest.erase(line);
  }
  if (!rest.empty())
    explanation.sources.push_back((explanation.sources.empty() ? "" : "outside functions: ") + original.in_words(rest));
}

}  // namespace clshrink
