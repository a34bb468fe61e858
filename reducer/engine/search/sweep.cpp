#include <map>

#include "reducer/engine/search/proposers.h"

namespace clshrink {

Proposer propose_sweep(const Analysed& base, std::unordered_set<std::uint64_t>& tried,
                       std::unordered_set<std::uint64_t> missed) {
  // A success restarts the sweep, so the changes with the lowest risk, which succeed most often, go first.
  std::multimap<std::tuple<bool, passes::Risk, std::size_t>, Step> ordered;
  passes::Draft draft(base.kernel, base.analysis.removable);
  for (const passes::Change& change : base.analysis.changes) {
    // What the deletion of a line or a token leaves dead must stay, or that deletion itself would not be tested.
    const bool is_literal = change.role == passes::PassRole::deletes_text;
    const Step step{&change, is_literal ? passes::CleanUp::no : passes::CleanUp::yes};
    if (draft.add(change, step.clean_up))
      ordered.emplace(std::tuple(tried.contains(base.key_of(step)), change.risk, draft.losses_since({}).size()), step);
    draft.undo({});
  }
  return [&base, &tried, ordered = std::move(ordered), seen = std::move(missed)]() mutable -> std::optional<Candidate> {
    const passes::Size base_size = size_of(base.kernel);
    while (!ordered.empty()) {
      const Step step = ordered.extract(ordered.begin()).mapped();
      Candidate candidate = base.apply({&step, 1});
      if (size_of(candidate.kernel) >= base_size || !seen.insert(fingerprint(candidate.kernel)).second) continue;
      candidate.losses.clear();
      if (base.validator(candidate)) return candidate;
      tried.insert(base.key_of(step));
    }
    return std::nullopt;
  };
}

}  // namespace clshrink
