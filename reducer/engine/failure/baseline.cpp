#include "reducer/engine/failure/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "oracle/base/errors.h"
#include "reducer/engine/blow_up/measure/likeness.h"
#include "reducer/engine/blow_up/measure/tuning.h"
#include "reducer/engine/builds/limits.h"

namespace clshrink {
namespace {

using oracle::Outcome;
using oracle::Verdict;

// A failure may come only now and then, so a kernel that builds is tried again, for as long as that is quick.
Verdict build_input(const BuildSpec& spec, const oracle::Build& build, const Speculator& next, Rate& rate,
                    Runner& runner, const std::stop_token& stop) {
  constexpr int max_attempts = 10;
  constexpr Seconds patience(5);
  Seconds spent{};
  std::vector<Cost> misses;
  const auto is_settled = [&](const Verdict& verdict) {
    if (counts_as_failure(spec.target, verdict)) return true;
    misses.push_back(verdict.cost);
    spent += verdict.cost.wall_time;
    const bool is_costly =
        verdict.cost.cpu_time > tuned::least_trouble.cpu_time || verdict.cost.memory > tuned::least_trouble.memory;
    return (spec.blow_up && is_costly) || verdict.outcome == Outcome::inconclusive ||
           spent >= (misses.size() < 2 ? 4 : 1) * patience;
  };
  const Verdict verdict = runner.repeat(build, max_attempts, is_settled, stop, next).last;
  rate = {0, static_cast<int>(misses.size())};
  if (!counts_as_failure(spec.target, verdict)) return verdict;
  rate = {1, 1};
  for (const Cost& miss : misses) rate.add_miss(*failure_of(spec.target, verdict), miss);
  return verdict;
}

[[noreturn]] void refuse_no_failure(const BuildSpec& spec, const Input& input, const Verdict& verdict,
                                    const Rate& rate) {
  const std::string name = spec.kernel.string();
  const std::string target = to_string(spec.target);
  refuse_mistake(spec, input, verdict);
  if (spec.target.is_script()) {
    throw NoFailure(
        fmt::format("the test script does not exit with 0 for {}, so there is nothing to reduce. It must exit with 0 "
                    "when the kernel fails. It finds the kernel in the working directory, under that name.",
                    name),
        verdict);
  }
  if (spec.target.check) {
    throw NoFailure(
        fmt::format("{} gives the same results on {} as on the reference, so there is nothing to reduce.\nIf a later "
                    "launch goes wrong, capture that one with --launch-number. For small errors, lower --tolerance.",
                    spec.target.check->launch->kernel, target),
        verdict);
  }
  const char* advice = spec.blow_up ? "That is not much more than an empty kernel takes. If it is too much for you, "
                                      "set --timeout or --max-memory."
                                    : "If that time or memory is the trouble, add --blow-up, which needs no limit.";
  throw NoFailure(fmt::format("{} builds on {} ({} of {} times, in {} and {}), so there is nothing to reduce.\n{} "
                              "Otherwise check the target and --options.",
                              name, target, rate.attempts, rate.attempts, to_string(verdict.cost.cpu_time),
                              to_string(verdict.cost.memory), advice),
                  verdict);
}

void refuse_usual_cost(const BuildSpec& spec, const Input& input, const Verdict& verdict, const Cost& empty) {
  const std::size_t bytes = input.source.text.size();
  if (is_far_beyond_usual(verdict.cost, bytes, empty) || !find_runaway(verdict, empty)) return;
  throw NoFailure(fmt::format("{} builds on {} in {}. A healthy file of this size may take {}, so nothing shows a "
                              "failure.\nIf that is too much for you, add --blow-up.",
                              spec.kernel.string(), to_string(spec.target), to_string(verdict.cost),
                              to_string(usual_cost(bytes, empty))),
                  verdict);
}

// A default limit that the input has crossed is the failure, and is not lowered.
Limits limits_for_cuts(BuildSpec spec, const Limits& defaults, const Failure& failure) {
  if (failure.limit_crossed() == Resource::time) spec.timeout = spec.limits(defaults).time;
  if (failure.limit_crossed() == Resource::memory) spec.max_memory = spec.limits(defaults).memory;
  return limits_after(Alteration::cut, failure.verdict().cost, spec, defaults);
}

// A huge kernel can be slower still when it is not optimised. With a profile for evidence, that is not waited for.
Limits limits_for_cure(const Baseline& baseline) {
  const Failure& failure = *baseline.failure;
  if (failure.footprint().empty()) return baseline.limits;
  const Seconds patience = std::max(slow_build, Seconds(std::ceil(failure.verdict().cost.longer_time().count())));
  return {baseline.limits.memory, std::min(baseline.limits.time, patience)};
}

// Sets the limit in `spec`, and restates the verdict under it. False if the build cost too little.
bool choose_limit(BuildSpec& spec, Verdict& watched, const Cost& empty) {
  const std::optional<Runaway> runaway = find_runaway(watched, empty);
  if (!runaway) return false;
  if (runaway->resource == Resource::memory) spec.max_memory = runaway->limits.memory;
  if (runaway->resource == Resource::time) spec.timeout = runaway->limits.time;
  const Verdict whole = std::exchange(watched, cut_off(watched, runaway->resource, runaway->limits));
  // A slow build is compared as a whole, since its first seconds are spent in other passes than the rest.
  if (runaway->resource == Resource::time) watched.profile = whole.profile, watched.cost = whole.cost;
  return true;
}

// With its footprint and its hot spot, if it comes from the size.
std::shared_ptr<const Failure> located_failure(const BuildSpec& spec, Verdict verdict, const Cost& empty) {
  auto plain = failure_of(spec.target, verdict);
  if (!plain->policy().comes_from_size) return plain;
  oracle::Footprint& footprint = verdict.footprint = footprint_of(verdict, plain->resource(), empty);
  if (footprint.empty()) return plain;
  if (!spec.blow_up && plain->limit_crossed() == Resource::time) footprint.stopped_after = verdict.cost.cpu_time;
  if (spec.blow_up && plain->resource() == Resource::time)
    footprint.overtime = Seconds(std::ceil(std::max(verdict.cost.cpu_time, 3 * *spec.timeout).count())) - *spec.timeout;
  if (plain->resource() == Resource::memory &&
      (!can_locate_memory(verdict) || (spec.blow_up && verdict.cost.cpu_time > tuned::time_like_a_gigabyte)))
    footprint.time = footprint_of(verdict, Resource::time, empty).time;
  const HotSpot spot = find_hot_spot(verdict, plain->resource(), empty);
  verdict.signature.hot_spot = spot.stack;
  verdict.hot_share = spot.share;
  auto located = failure_of(spec.target, verdict);
  return located->is_shown_by(verdict) ? located : plain;
}

}  // namespace

bool counts_as_failure(const oracle::Target& target, const Verdict& verdict) {
  return target.match.empty() ? is_reducible(verdict.outcome) : verdict.matched;
}

oracle::Build control_build(const BuildSpec& spec, const Limits& defaults) {
  return empty_build(spec.target, without_headers(spec.options), limits_for_empty_kernel(spec, defaults));
}

std::optional<std::string> too_tight_limit(const BuildSpec& spec, const Cost& empty) {
  constexpr double min_room = 1.2;
  if (spec.max_memory && *spec.max_memory < empty.memory * min_room) {
    return fmt::format("--max-memory {} is too close to the {} that an empty kernel needs on {}. Give more than {}.",
                       to_string(*spec.max_memory), to_string(empty.memory), to_string(spec.target),
                       to_string(empty.memory * min_room));
  }
  if (spec.timeout && *spec.timeout < empty.cpu_time * min_room) {
    return fmt::format("--timeout {} is too close to the {} that an empty kernel needs on {}. Give more than {}.",
                       to_string(*spec.timeout), to_string(empty.cpu_time), to_string(spec.target),
                       to_string(empty.cpu_time * min_room));
  }
  return std::nullopt;
}

void refuse_mistake(const BuildSpec& spec, const Input& input, const Verdict& verdict) {
  const std::string name = spec.kernel.string(), target = to_string(spec.target);
  refuse_missing_header(input, verdict);
  if (const std::string cause = cause_of_source_error(input, verdict); !cause.empty()) throw NoFailure(cause, verdict);
  if (verdict.outcome == Outcome::source_error && verdict.stage == "launch")
    throw NoFailure(fmt::format("the program's launch is invalid: {}. Correct it there.", verdict.message), verdict);
  if (verdict.outcome == Outcome::source_error && spec.target.match.empty()) {
    throw NoFailure(fmt::format("{} has a compile error on {}:\n\n{}\nCorrect it, or give its definitions with "
                                "--options=-DNAME=VALUE.\nIf the compiler is wrong to reject "
                                "the code, add --match 'PART OF THE MESSAGE'.",
                                name, target, verdict.log),
                    verdict);
  }
  if (verdict.outcome != Outcome::builds) {
    throw NoFailure(
        fmt::format("{} fails on {}, but nothing in the log matches --match:\n\n{}\nCorrect the pattern, or "
                    "leave --match out.",
                    name, target, verdict.log),
        verdict);
  }
}

Baseline learn_baseline(BuildSpec& spec, const Input& input, SlowBar slow_bar, const Limits& defaults, Runner& runner,
                        const std::stop_token& stop_input, const std::stop_token& stop,
                        std::optional<Seconds> watch_time) {
  const BuildOptions options = without_headers(spec.options);
  if (spec.blow_up) spec.max_memory.reset(), spec.timeout.reset();  // an earlier run's choice is made again
  const Limits first =
      spec.blow_up ? limits_for_watching({defaults.memory, watch_time.value_or(defaults.time)}) : spec.limits(defaults);
  const bool can_sample = !spec.target.is_script();
  const oracle::Build control = control_build(spec, defaults);
  Baseline baseline;
  Verdict verdict = build_input(spec, {input.source.text, options, first, true, can_sample}, speculate_on(control),
                                baseline.rate, runner, stop_input);
  refuse_missing_header(input, verdict);
  if ((verdict.outcome == Outcome::builds && !spec.blow_up) ||
      (baseline.rate.failed == 0 && (verdict.stage == "launch" || verdict.stage == "reference")))
    refuse_no_failure(spec, input, verdict, baseline.rate);

  const Verdict empty = runner.build(control, stop);
  if (empty.outcome != Outcome::builds) {
    throw UnusableTarget(
        fmt::format("{} fails on an empty kernel too, so {} is not the cause: {}\n\n{}\nCheck the "
                    "build options, the command or script, and that the driver is installed properly.",
                    to_string(spec.target), spec.kernel.string(), empty.message, empty.log));
  }
  baseline.empty_cost = empty.cost;
  if (const auto complaint = too_tight_limit(spec, empty.cost)) throw BadInput(*complaint);
  baseline.input_cost = verdict.cost;
  baseline.was_input_stopped = verdict.over_limit;
  if (spec.blow_up && slow_bar == SlowBar::healthy_files && verdict.outcome == Outcome::builds)
    refuse_usual_cost(spec, input, verdict, empty.cost);
  if (spec.blow_up && (verdict.outcome == Outcome::builds || verdict.over_limit) &&
      choose_limit(spec, verdict, empty.cost))
    baseline.rate = {1, 1};
  if (baseline.rate.failed == 0) refuse_no_failure(spec, input, verdict, baseline.rate);

  baseline.failure = located_failure(spec, verdict, empty.cost);
  baseline.limits = limits_for_cuts(spec, defaults, *baseline.failure);
  baseline.with_margin = baseline.failure->with_margin(baseline.limits);
  // A short kernel may take longer than the input to use the memory.
  if (!baseline.failure->footprint().memory.empty())
    baseline.limits.time = baseline.with_margin.time =
        limits_after(Alteration::rewrite, verdict.cost, spec, defaults).time;
  const BuildOptions cure = parse_options(language_of(spec.target).no_optimiser);
  if (baseline.failure->policy().tries_cure && !cure.empty() && spec.target.takes_options() &&
      runner.build({input.source.text, options + cure, limits_for_cure(baseline)}, stop).outcome == Outcome::builds)
    baseline.cure = cure;
  return baseline;
}

}  // namespace clshrink
