#include "reducer/fix/trial_builder.h"

#include "oracle/base/errors.h"
#include "reducer/failure/baseline.h"
#include "reducer/failure/runaway.h"

namespace clshrink {

using oracle::Outcome;

TrialBuilder::TrialBuilder(const Problem& problem, std::stop_token stop)
    : problem_(problem),
      stop_(std::move(stop)),
      target_(problem.spec.target),
      options_(without_headers(problem.spec.options)),
      limits_(problem.spec.limits(problem.default_limits)) {
  // A command with no {options} never got the user's, but has to get ours.
  if (auto* command = std::get_if<oracle::Command>(&target_.compiler); command != nullptr && !takes_options(target_)) {
    command->words.emplace_back("{options}");
    options_.clear();
  }
  problem.spec.blow_up ? watch_original() : repeat_original();
  // A changed kernel that hangs is not waited for for long.
  if (!problem.spec.timeout) limits_.time = std::min(limits_.time, Seconds(60) + 5 * original_.cost.longer_time());
}

bool TrialBuilder::is_failure(const oracle::Verdict& verdict) const {
  return target_.match.empty() ? blames_compiler(verdict.outcome) : verdict.matched;
}

// A failure that comes only now and then would make any change look like a fix.
void TrialBuilder::repeat_original() {
  constexpr Seconds affordable(5);
  const int attempts = problem_.rate ? problem_.rate->builds_to_be_sure() : 4;
  Rate rate;
  for (Seconds spent{}; rate.attempts < attempts && (problem_.rate ? rate.failed == 0 : spent < affordable);
       ++rate.attempts) {
    const oracle::Verdict verdict = build({}, options_);
    spent += verdict.cost.wall_time;
    if (rate.failed == 0) original_ = verdict;
    rate.failed += is_failure(verdict) ? 1 : 0;
  }
  original_fails_ = rate.failed > 0;
  rate_ = problem_.rate.value_or(rate);
}

// A reduction needs a low limit. For the user, a build that costs half as much is a gain already.
void TrialBuilder::watch_original() {
  const Limits low = limits_, most = limits_for_watching(problem_.default_limits);
  const BuildSpec& spec = problem_.spec;
  limits_ = {spec.max_memory ? std::clamp(most.memory, low.memory, low.memory * 4) : most.memory,
             spec.timeout ? std::clamp(most.time, low.time, 10 * low.time) : most.time};
  original_ = build({}, options_);
  const Cost cost = original_.cost;
  const Cost empty = oracle::Oracle(target_).build(control_build(spec, problem_.default_limits), stop_).cost;
  const bool has_limit = spec.max_memory || spec.timeout;
  original_fails_ = is_failure(original_) || (has_limit ? cost.memory > low.memory || cost.cpu_time > low.time
                                                        : find_runaway(original_, empty).has_value());
  if (!original_fails_ || (original_.outcome != Outcome::builds && !original_.over_limit)) return;

  const bool is_memory = has_limit ? cost.memory > low.memory
                                   : find_runaway(original_, empty).value_or(Runaway{}).resource == Resource::memory;
  if (is_memory)
    limits_.memory =
        std::max(spec.max_memory.value_or(Bytes{}), Bytes{std::midpoint(empty.memory.count, cost.memory.count)});
  if (!is_memory) limits_.time = std::max(spec.timeout.value_or(Seconds()), (empty.cpu_time + cost.cpu_time) / 2);
  if (original_.outcome == Outcome::builds) {
    original_ = cut_off(original_, is_memory ? Resource::memory : Resource::time, limits_);
    original_.over_limit = false;
  }
}

oracle::Verdict TrialBuilder::build(const passes::TextEdits& edits, const BuildOptions& options) const {
  oracle::Oracle oracle(target_);
  const oracle::Build build{problem_.source.text(edits), options, limits_};
  oracle::Verdict verdict;
  for (int attempt = 0; attempt < rate_.builds_to_be_sure() && verdict.outcome == Outcome::builds; ++attempt)
    verdict = oracle.build(build, stop_);
  return verdict;
}

}  // namespace clshrink
