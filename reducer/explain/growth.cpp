// How the cost of a memory or time failure grows with the counts that survived.
#include <algorithm>

#include "reducer/explain/context.h"

namespace clshrink {
namespace {

// Twice the user's limit leaves room to see the growth, and still ends soon.
oracle::Limits roomier_limits(const Reduced& reduced) {
  const Result& result = reduced.result;
  oracle::Limits limits = reduced.patient_limits();
  if (result.job.max_memory)
    limits.memory = std::max(limits.memory, std::min(limits.memory * 2, result.default_limits.memory));
  if (result.job.timeout) limits.time *= 2;
  return limits;
}

std::string in_words(const oracle::Verdict& verdict) {
  const std::string cost = cost_in_words(verdict.cost);
  if (verdict.outcome == oracle::Outcome::builds) return cost;
  return (verdict.over_limit ? "stopped at " : "failed after ") + cost;
}

}  // namespace

void measure_growth(const Inquiry& inquiry, Explanation& explanation) {
  constexpr std::size_t most_tables = 3;
  const Reduced& reduced = inquiry.reduced;
  if (!reduced.is_threshold() || inquiry.traits.dials.empty()) return;
  oracle::Oracle oracle(reduced.result.job.target);
  const auto build = [&](const passes::TextEdits& edits) {
    const std::string kernel = edited(reduced.kernel, {edits.begin(), edits.end()});
    return oracle.build({kernel, reduced.result.needed_options, roomier_limits(reduced)}, inquiry.stop);
  };
  inquiry.announce("measuring the cost");
  const std::string own_cost = in_words(build({}));

  std::vector<passes::Traits::Dial> dials = inquiry.traits.dials;
  std::ranges::stable_sort(dials, std::greater(), &passes::Traits::Dial::value);
  dials.resize(std::min(dials.size(), most_tables));
  for (const auto& dial : dials) {
    Growth table{{dial.name, inquiry.original.in_words({inquiry.origin_of(dial.offset)})},
                 {{dial.value, own_cost, true}}};
    for (const auto& [count, edits] : dial.settings) {
      const oracle::Verdict verdict = build(edits);
      if (verdict.outcome != oracle::Outcome::source_error) table.rows.push_back({count, in_words(verdict)});
    }
    std::ranges::sort(table.rows, {}, &Growth::Row::count);
    if (table.rows.size() > 1) explanation.growth.push_back(std::move(table));
  }
}

}  // namespace clshrink
