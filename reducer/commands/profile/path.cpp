#include "reducer/commands/profile/path.h"

#include <algorithm>
#include <tuple>

namespace clshrink {

using Kind = passes::CodeMap::Kind;

PathStep step_for(const CodeTree::Node& node, double copies_around, const CodeTree& code,
                  const OriginalSource& source) {
  const passes::CodeMap::Place& place = code.map().places[node.place];
  return {node.place,
          place.kind,
          node.name,
          source.line_at(place.offset),
          node.copies / copies_around,
          node.copies,
          node.size / code.size_of(code.all_roots())};
}

std::vector<PathStep> path_to(const Culprit& culprit, const CostProfile& profile, const OriginalSource& source) {
  constexpr std::size_t max_steps = 10;
  const CodeTree& code = profile.code;
  const std::optional<std::size_t> place = culprit.place();
  std::vector<PathStep> steps;
  for (const CodeTree::Node& node : code.path(place ? code.with_variables(culprit.roots) : culprit.roots, place)) {
    PathStep step = step_for(node, steps.empty() ? 1 : steps.back().copies, code, source);
    if (step.kind == Kind::loop) step.function = steps.back().function;  // of the same instance
    if (step.kind != Kind::loop || step.count > 1 || step.place == place) steps.push_back(step);
  }
  // A step that goes gives its count to the next. Loops go first, as their functions are named anyway.
  while (steps.size() > max_steps) {
    const auto least = std::ranges::min_element(steps.begin() + 1, steps.end() - 1, {}, [&](const PathStep& step) {
      return std::tuple(step.place == place, step.kind != Kind::loop, step.count);
    });
    least[1].count *= least->count;
    steps.erase(least);
  }
  return steps;
}

std::string without_template_arguments(const std::string& name) {
  std::string plain;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '<' && !plain.ends_with("operator") && !plain.ends_with("operator<")) ++depth;
    if (depth == 0) plain += letter;
    if (letter == '>' && depth > 0) --depth;
  }
  return plain;
}

}  // namespace clshrink
