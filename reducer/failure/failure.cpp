#include "reducer/failure/failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "oracle/base/errors.h"

namespace clshrink {
namespace {

using oracle::Outcome;
using oracle::Verdict;

bool counts_as_failure(const BuildSpec& spec, const Verdict& verdict) {
  if (!spec.target.match.empty()) return verdict.matched;
  return verdict.outcome != Outcome::builds && verdict.outcome != Outcome::source_error;
}

// A failure may come only now and then, so a kernel that builds is tried again, for as long as that is quick.
Verdict build_input(const BuildSpec& spec, const oracle::Build& build, const Speculator& next, Rate& rate,
                    Journal& journal, const std::stop_token& stop) {
  constexpr int max_attempts = 10;
  constexpr Seconds patience(5);
  Seconds spent{};
  std::vector<Cost> misses;
  while (true) {
    Verdict verdict = journal.build(build, stop, next);
    if (counts_as_failure(spec, verdict)) {
      rate = {1, 1};
      for (const Cost& miss : misses) rate.add_miss(verdict, miss);
      return verdict;
    }
    misses.push_back(verdict.cost);
    spent += verdict.cost.wall_time;
    const bool is_patient = ++rate.attempts < max_attempts && (spent < patience || rate.attempts < 2);
    if (verdict.outcome == Outcome::source_error || !is_patient) return verdict;
  }
}

[[noreturn]] void refuse_no_failure(const BuildSpec& spec, const Input& input, const Verdict& verdict,
                                    const Rate& rate) {
  const std::string name = spec.kernel.string();
  const std::string target = to_string(spec.target);
  if (const std::string cause = cause_of_source_error(input, verdict); !cause.empty()) throw NoFailure(cause, verdict);
  if (verdict.outcome == Outcome::source_error && verdict.stage == "launch")
    throw NoFailure(fmt::format("the program's launch is invalid: {}. Correct it there.", verdict.message), verdict);
  if (verdict.outcome == Outcome::source_error && spec.target.match.empty()) {
    throw NoFailure(fmt::format("{} has a compile error on {}:\n\n{}\nCorrect it, or give its definitions with "
                                "--options=-DNAME=VALUE.\nIf the compiler is wrong to reject "
                                "the code, reduce that with --match 'PART OF THE MESSAGE'.",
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
  if (std::holds_alternative<oracle::Script>(spec.target.compiler)) {
    throw NoFailure(fmt::format("the test script does not find {} interesting. It must exit with 0 for the kernel that "
                                "fails, which it finds under its own name in the working directory.",
                                name),
                    verdict);
  }
  throw NoFailure(
      fmt::format("{} builds on {} ({} of {} times, in {} and {}), so there is nothing to reduce.\nCheck the "
                  "target and --options. If that time or memory is the trouble, set a lower --timeout or --max-memory.",
                  name, target, rate.attempts, rate.attempts, to_string(verdict.cost.cpu_time),
                  to_string(verdict.cost.memory)),
      verdict);
}

// A candidate that costs many times what the input did shows another failure, and should not hold up the run.
Limits later_limits(const BuildSpec& spec, const Limits& first, const Verdict& verdict) {
  Limits limits = first;

  if (!spec.timeout && !(verdict.over_limit && verdict.outcome == Outcome::time)) {
    limits.time = std::min(first.time, Seconds(std::ceil(1 + 4 * verdict.cost.longer_time().count())));
  }
  if (!spec.max_memory && !(verdict.over_limit && verdict.outcome == Outcome::memory)) {
    limits.memory = std::min(first.memory, Bytes{(1U << 30) + 2 * verdict.cost.memory.count});
  }
  return limits;
}

// Time varies more from run to run, and between machines, than memory does.
Limits add_margin(Limits limits, const Verdict& verdict) {
  if (verdict.over_limit && verdict.outcome == Outcome::memory) limits.memory = limits.memory * 1.02;
  if (verdict.over_limit && verdict.outcome == Outcome::time) limits.time *= 1.2;
  return limits;
}

}  // namespace

oracle::Build control_build(const BuildSpec& spec, const Limits& defaults) {
  const Limits own = spec.limits(defaults);
  const Limits generous{std::max(own.memory, defaults.memory), std::max(own.time, Seconds(60))};
  return {oracle::empty_kernel, without_headers(spec.options), generous};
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

void Rate::add_miss(const Verdict& failure, const Cost& miss) {
  const bool is_near = failure.outcome == Outcome::memory ? miss.memory > failure.cost.memory * 0.7
                                                          : miss.longer_time() > failure.cost.longer_time() * 0.5;
  if (!failure.over_limit || (!is_near && std::exchange(has_excused_a_miss, true))) ++attempts;
}

int Rate::builds_to_be_sure() const {
  constexpr double accepted_misses = 0.05;
  constexpr double max_builds = 30;
  if (!is_flaky()) return 1;
  const double rate = std::min(0.6, static_cast<double>(failed) / (attempts + 1));
  return static_cast<int>(std::min(max_builds, std::ceil(std::log(accepted_misses) / std::log(1 - rate))));
}

Failure learn_failure(const BuildSpec& spec, const Input& input, const Limits& defaults, Journal& journal,
                      const std::stop_token& stop_input, const std::stop_token& stop) {
  const BuildOptions options = without_headers(spec.options);
  const Limits first = spec.limits(defaults);
  const oracle::Build control = control_build(spec, defaults);
  Failure failure;
  failure.verdict =
      build_input(spec, {input.source.text, options, first}, speculate_on(control), failure.rate, journal, stop_input);
  refuse_missing_header(input, failure.verdict);
  if (failure.verdict.outcome == Outcome::builds || (failure.rate.failed == 0 && failure.verdict.stage == "launch"))
    refuse_no_failure(spec, input, failure.verdict, failure.rate);

  const Verdict empty = journal.build(control, stop);
  if (empty.outcome != Outcome::builds) {
    throw UnusableTarget(
        fmt::format("{} fails on an empty kernel too, so {} is not the cause: {}\n\n{}\nCheck the "
                    "build options, the command or script, and that the driver is installed properly.",
                    to_string(spec.target), spec.kernel.string(), empty.message, empty.log));
  }
  failure.empty_cost = empty.cost;
  if (const auto complaint = too_tight_limit(spec, empty.cost)) throw BadInput(*complaint);
  if (failure.rate.failed == 0) refuse_no_failure(spec, input, failure.verdict, failure.rate);

  failure.limits = later_limits(spec, first, failure.verdict);
  failure.with_margin = add_margin(failure.limits, failure.verdict);
  if (failure.is_threshold() && takes_options(spec.target)) {
    const BuildOptions cure = parse_options("-cl-opt-disable");
    if (journal.build({input.source.text, options + cure, failure.limits}, stop).outcome == Outcome::builds)
      failure.cure = cure;
  }
  return failure;
}

std::string hint_text(const Verdict& verdict) {
  constexpr std::size_t max_frames = 6;
  constexpr std::size_t max_bytes = 4000;
  std::string words = verdict.message;
  for (std::size_t frame = 0; frame < std::min(max_frames, verdict.stack.size()); ++frame)
    words += ' ' + verdict.stack[frame];
  // LLVM says which function it was working on: "In function: f", or "on function '@f'".
  const std::size_t fatal = verdict.log.find(verdict.message);
  const std::string after = verdict.log.substr(fatal == std::string::npos ? 0 : fatal);
  for (std::size_t at = after.find("n function"); at != std::string::npos && words.size() < max_bytes;
       at = after.find("n function", at + 1)) {
    words += ' ' + after.substr(at, after.find('\n', at) - at);
  }
  return words;
}

}  // namespace clshrink
