#include "reducer/commands/fix/goal.h"

#include <numeric>

#include "reducer/engine/blow_up/culprit/find_culprits.h"
#include "reducer/engine/blow_up/culprit/tuning.h"
#include "reducer/engine/builds/limits.h"
#include "reducer/engine/failure/baseline.h"

namespace clshrink {
namespace {

using oracle::Verdict;

std::shared_ptr<const CostProfile> profile_of(const FixSearch& search, const Limits& watch,
                                              std::optional<Verdict> original = {}) {
  return std::make_shared<const CostProfile>(
      find_culprits(search.problem, {.watch = watch, .input = std::move(original), .on_step = search.on_step},
                    search.runner, search.passes, search.stop));
}

// A failure that comes only now and then would make any change look like a fix, so its rate is measured first.
Goal repeat_original(const FixSearch& search) {
  const Problem& problem = search.problem;
  Runner& runner = search.runner;
  constexpr int attempts = 4;
  constexpr Seconds affordable(5);
  oracle::Build build{problem.source.text(), problem.options(), problem.spec.limits(problem.default_limits)};
  build.profiled = (problem.spec.max_memory || problem.spec.timeout) && !problem.spec.target.is_script();
  const auto fails = [&](const Verdict& verdict) { return counts_as_failure(problem.spec.target, verdict); };
  Goal goal{.limits = build.limits, .rate = problem.rate.value_or(Rate())};
  Seconds spent{};
  const auto is_enough = [&](const Verdict& verdict) {
    if (goal.rate.failed == 0) goal.original = verdict;
    goal.rate = {goal.rate.failed + (fails(verdict) ? 1 : 0), goal.rate.attempts + 1};
    return (spent += verdict.cost.wall_time) >= affordable;
  };
  if (!problem.rate) runner.repeat(build, attempts, is_enough, search.stop);
  if (problem.rate || runner.is_replaying())
    goal.original = runner.repeat_control(build, goal.rate.builds_to_be_sure(), fails, search.stop).last;
  goal.original_fails = fails(goal.original);
  if (goal.original_fails && failure_of(problem.spec.target, goal.original)->policy().comes_from_size)
    goal.profile = profile_of(search, problem.spec.limits(limits_for_watching(problem.default_limits)), goal.original);
  return goal;
}

// A reduction's limit is set far below the original's cost, and would be too strict for a fix. So the original is
// measured, and a fix has to halve its cost.
Goal watch_original(FixSearch search, Seconds patience) {
  const Problem& problem = search.problem;
  const BuildSpec& spec = problem.spec;
  const Limits low = spec.limits(problem.default_limits), most = limits_for_watching(problem.default_limits);
  Goal goal{.limits = {spec.max_memory ? std::clamp(most.memory, low.memory, low.memory * 4) : most.memory,
                       spec.timeout ? std::clamp(most.time, low.time, 10 * low.time) : most.time}};
  const Limits watch{goal.limits.memory,
                     std::min(goal.limits.time, std::max(patience, spec.timeout.value_or(Seconds())))};
  const auto profile = search.profile ? search.profile : profile_of(search, watch);
  Verdict& original = goal.original = profile->input;
  const Cost cost = original.cost, empty = profile->empty;
  std::optional<Resource> resource;
  if (spec.max_memory || spec.timeout) {
    if (cost.cpu_time > low.time) resource = Resource::time;
    if (cost.memory > low.memory) resource = Resource::memory;
  } else if (const std::optional<Runaway> runaway = find_runaway(original, empty)) {
    resource = runaway->resource;
  }
  // The first seconds have not shown what is wrong.
  if (!resource && original.outcome == oracle::Outcome::time && watch.time < goal.limits.time) {
    search.profile.reset();
    return watch_original(search, goal.limits.time);
  }
  goal.original_fails = resource || counts_as_failure(spec.target, original);
  if (profile->is_costly) goal.profile = profile;
  if (!resource || (original.outcome != oracle::Outcome::builds && !original.over_limit)) return goal;

  const Limits half = profile->limits_at(tuned::slow_share, goal.limits, resource);
  goal.limits = {std::max(spec.max_memory.value_or(Bytes{}), half.memory),
                 std::max(spec.timeout.value_or(Seconds()), half.time)};
  if (original.outcome == oracle::Outcome::builds) {
    original = cut_off(original, *resource, goal.limits);
    original.over_limit = false;
    original.cost = cost;
  }
  return goal;
}

}  // namespace

Goal learn_goal(const FixSearch& search, Seconds patience) {
  const Problem& problem = search.problem;
  Goal goal = problem.spec.blow_up ? watch_original(search, patience) : repeat_original(search);
  const Limits patient = limits_after(Alteration::rewrite, goal.original.cost, {}, goal.limits);
  if (!problem.spec.timeout) goal.limits.time = patient.time;
  if (!problem.spec.max_memory) goal.limits.memory = patient.memory;
  return goal;
}

}  // namespace clshrink
