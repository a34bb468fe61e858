#include "reducer/engine/blow_up/culprit/prober.h"

#include <algorithm>

namespace clshrink {

oracle::Build Prober::build_of(const Experiment& experiment, const Limits& limits) const {
  passes::TextEdits edits = switches_.leave_only(experiment.switches);
  for (const std::size_t place : experiment.cures)
    std::ranges::copy(profile_.code.map().places[place].cure, std::back_inserter(edits));
  return {.source = problem_.source.text(edits), .options = problem_.options(), .limits = limits, .is_run = false};
}

Speculator Prober::guesses() {
  return [this]() -> std::optional<oracle::Build> {
    while (!planned_.empty()) {
      const auto [experiment, limits] = planned_.front();
      planned_.pop_front();
      if (!known_.contains(experiment) && guessed_.emplace(experiment, limits).second)
        return build_of(experiment, limits);
    }
    return std::nullopt;
  };
}

Probe Prober::measure(const Experiment& experiment, const Limits& limits) {
  if (known_.contains(experiment)) return known_[experiment];
  std::erase_if(planned_, [&](const auto& planned) { return planned.first == experiment; });

  // A guess may have been started before the input's cost was known, and so with other limits.
  const Limits first = guessed_.contains(experiment) ? guessed_[experiment] : limits;
  oracle::Verdict verdict = runner_.build(build_of(experiment, first), stop_, guesses());
  const bool was_too_tight =
      verdict.outcome == oracle::Outcome::time ? first.time < 0.8 * limits.time : first.memory < limits.memory;
  if (verdict.over_limit && was_too_tight) verdict = runner_.build(build_of(experiment, limits), stop_, guesses());

  const bool was_stopped = verdict.outcome == oracle::Outcome::time || verdict.outcome == oracle::Outcome::memory;
  return known_[experiment] = profile_.probes.emplace_back(
             Probe{switches_.kernels_of(experiment.switches), experiment.cures, verdict.cost, was_stopped,
                   !was_stopped && verdict.outcome != oracle::Outcome::builds});
}

}  // namespace clshrink
