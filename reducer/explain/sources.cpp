// Where the reduced kernel came from, and what is remarkable in it.
#include <fmt/format.h>

#include <algorithm>

#include "reducer/explain/context.h"

namespace clshrink {
namespace {

using LineSet = std::set<Original::Line>;

// Laying the kernel out has changed nothing but its white space.
std::ptrdiff_t ink_in(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char letter) { return std::isspace(letter) == 0; });
}

LineSet lines_within(const Original& original, const passes::Outline::Function& function, const LineSet& lines) {
  const Original::Line first = original.line_at(function.bytes.begin), last = original.line_at(function.bytes.end);
  return first <= last ? LineSet(lines.lower_bound(first), lines.upper_bound(last)) : LineSet{};
}

void name_constructs(const Inquiry& inquiry, Explanation& explanation) {
  constexpr std::size_t most_places = 500;
  std::vector<std::string> names;
  std::map<std::string, LineSet> places;
  for (const auto& [name, offset] : inquiry.traits.constructs) {
    if (!places.contains(name)) names.push_back(name);
    if (places[name].size() < most_places) places[name].insert(inquiry.origin_of(offset));
  }
  for (const std::string& name : names)
    explanation.constructs.push_back({name, inquiry.original.in_words(places[name])});
}

}  // namespace

LineSet Inquiry::surviving_lines() const {
  LineSet lines;
  for (const Origin& origin : origins)
    if (origin.line != 0 && origin.code.find_first_not_of("{}(); ") != std::string::npos)
      lines.insert({origin.file, origin.line});
  return lines;
}

bool Inquiry::has_survived(const passes::Outline::Function& function, const LineSet& surviving) const {
  return !lines_within(original, function, surviving).empty();
}

Original::Line Inquiry::origin_of(passes::Index offset) const {
  std::ptrdiff_t before = ink_in(std::string_view(reduced.kernel).substr(0, offset));
  Original::Line nearest;  // for code that the reduction made up
  for (auto origin = origins.begin(); origin != origins.end() && before >= 0; ++origin) {
    if (origin->line != 0) nearest = {origin->file, origin->line};
    before -= ink_in(origin->code);
  }
  return nearest;
}

void find_sources(const Inquiry& inquiry, Explanation& explanation) {
  const Original& original = inquiry.original;
  LineSet rest = inquiry.surviving_lines();
  for (const auto& function : original.outline().functions) {
    const LineSet own = lines_within(original, function, rest);
    if (!own.empty()) explanation.sources.push_back(fmt::format("{}(): {}", function.name, original.in_words(own)));
    for (const Original::Line& line : own) rest.erase(line);
  }
  if (!rest.empty())
    explanation.sources.push_back((explanation.sources.empty() ? "" : "outside functions: ") + original.in_words(rest));
  name_constructs(inquiry, explanation);
}

}  // namespace clshrink
