// What multiplies the cost of the original: each unrolled loop or inlined function on its heaviest path is switched off
// in turn, and the original is built.
#include <fmt/ranges.h>

#include "reducer/explain/context.h"

namespace clshrink {

void find_multipliers(const ExplainContext& context, Explanation& explanation) {
  constexpr std::size_t max_builds = 4;
  const SavedResult& reduced = context.reduced;
  if (!reduced.failure()->policy().searches_by_cost) return;
  auto multipliers = context.original.outline().multipliers;
  std::erase_if(multipliers, [](const auto& multiplier) { return multiplier.removal.empty(); });
  std::ranges::stable_sort(multipliers, std::greater(), &passes::Outline::Multiplier::count);
  multipliers.resize(std::min(multipliers.size(), max_builds));

  oracle::Oracle oracle(reduced.result.spec.target);
  std::vector<std::string> factors;
  for (const auto& [count, callee, function, offsets, removal] : multipliers) {
    const std::string factor = fmt::format("{} {}", count, callee.empty() ? "unrolled trips" : "inlined calls");
    context.announce("trying without the " + factor);
    const oracle::Verdict verdict = oracle.build(
        {context.original.text(removal), without_headers(reduced.result.spec.options), reduced.patient_limits()},
        context.stop);
    if (verdict.outcome != oracle::Outcome::builds) continue;

    std::set<OriginalSource::Line> lines;
    for (const passes::Index offset : offsets) lines.insert(context.original.line_at(offset));
    explanation.multipliers.push_back({fmt::format("without the {}, it builds in {}", factor, to_string(verdict.cost)),
                                       fmt::format("{}in {}() at {}", callee.empty() ? "" : "of " + callee + "(), ",
                                                   function, context.original.in_words(lines))});
    factors.push_back(factor);
  }
  if (factors.size() > 1)
    explanation.multipliers.insert(explanation.multipliers.begin(), {fmt::format("{}", fmt::join(factors, " × "))});
}

}  // namespace clshrink
