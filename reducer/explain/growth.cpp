// How the cost of a memory or time failure grows with the counts that survived.
#include <algorithm>

#include "reducer/explain/context.h"

namespace clshrink {
namespace {

// Twice the user's limit leaves room to see the growth, and still ends soon.
Limits roomier_limits(const SavedResult& reduced) {
  const Result& result = reduced.result;
  Limits limits = reduced.patient_limits();
  if (result.spec.max_memory)
    limits.memory = std::max(limits.memory, std::min(limits.memory * 2, result.default_limits.memory));
  if (result.spec.timeout) limits.time *= 2;
  return limits;
}

std::string in_words(const oracle::Verdict& verdict) {
  const std::string cost = to_string(verdict.cost);
  if (verdict.outcome == oracle::Outcome::builds) return cost;
  return (verdict.over_limit ? "stopped at " : "failed after ") + cost;
}

}  // namespace

void measure_growth(const ExplainContext& context, Explanation& explanation) {
  constexpr std::size_t max_tables = 3;
  const SavedResult& reduced = context.reduced;
  if (const std::optional<GrowthLaw>& law = reduced.result.law) {
    Growth& table = explanation.growth.emplace_back(
        Growth{{"copies of the unit. " + in_words(*law, reduced.failure()->resource())}});
    for (const GrowthLaw::Row& row : law->rows)
      table.rows.push_back({static_cast<std::uint64_t>(row.copies),
                            (row.failed ? "stopped at " : "") + to_string(row.cost), row.failed});
    return;
  }
  if (!reduced.failure()->policy().searches_by_cost || context.traits.size_parameters.empty()) return;
  oracle::Oracle oracle(reduced.result.spec.target);
  const auto build = [&](const passes::TextEdits& edits) {
    const std::string kernel = edited(reduced.kernel, {edits.begin(), edits.end()});
    return oracle.build({kernel, reduced.result.needed_options, roomier_limits(reduced)}, context.stop);
  };
  context.announce("measuring the cost");
  const std::string own_cost = in_words(build({}));

  std::vector<passes::Traits::SizeParameter> size_parameters = context.traits.size_parameters;
  std::ranges::stable_sort(size_parameters, std::greater(), &passes::Traits::SizeParameter::value);
  size_parameters.resize(std::min(size_parameters.size(), max_tables));
  for (const auto& parameter : size_parameters) {
    Growth table{{parameter.name, context.original.in_words({context.origin_of(parameter.offset)})},
                 {{parameter.value, own_cost, true}}};
    for (const auto& [count, edits] : parameter.settings) {
      const oracle::Verdict verdict = build(edits);
      if (verdict.outcome != oracle::Outcome::source_error) table.rows.push_back({count, in_words(verdict)});
    }
    std::ranges::sort(table.rows, {}, &Growth::Row::count);
    if (table.rows.size() > 1) explanation.growth.push_back(std::move(table));
  }
}

}  // namespace clshrink
