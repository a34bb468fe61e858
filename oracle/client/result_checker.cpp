#include "oracle/client/result_checker.h"

#include <algorithm>

#include "oracle/numbers.h"

namespace clshrink::oracle {
namespace {

Verdict as_wrong_result(Verdict verdict, const std::string& kind, std::string message) {
  verdict.outcome = Outcome::wrong_result;
  verdict.signature = {Outcome::wrong_result, "", kind};
  verdict.stage = "launch";
  verdict.message = std::move(message);
  verdict.over_limit = false;
  verdict.stack.clear();  // its offsets are in the kernel's own code
  return verdict;
}

// Some drivers compile at the launch, and a crash of their compiler is another failure.
bool has_crashed_while_running(const Verdict& verdict) {
  const auto is_compiler = [](const std::string& frame) { return frame.find("LLVM") != std::string::npos; };
  return verdict.outcome == Outcome::crash && verdict.stage == "launch" &&
         std::ranges::none_of(verdict.stack, is_compiler);
}

}  // namespace

ResultChecker::ResultChecker(const Target& target) : check_(target.check.value()) {
  if (!check_.reference_device && !check_.reference_options) return;
  Target reference = target;
  reference.check.reset();
  if (check_.reference_device) reference.compiler = Device{*check_.reference_device};
  reference_.emplace(std::move(reference));
}

Verdict ResultChecker::check(Oracle& device, const Build& build, const std::stop_token& stop) {
  const LaunchData& launch = build.launch ? *build.launch : *check_.launch;
  // Many candidates loop for ever, and none should run much longer than the input.
  Seconds& longest = longest_clean_runs_[launch.work_items()];
  const Seconds patience = longest > Seconds() ? Seconds(0.1) + 5 * longest : build.limits.time;
  Run expected = oclgrind_.run(build, launch, patience, stop);
  if (expected.verdict.outcome != Outcome::builds) return expected.verdict;
  longest = std::max(longest, expected.time);

  // No device is slower than the simulator.
  const RunPlan plan{Seconds(1) + 2 * expected.time};
  Cost cost = expected.verdict.cost;
  const auto add_cost = [&](Verdict verdict) {
    verdict.cost = cost = {std::max(cost.memory, verdict.cost.memory), cost.cpu_time + verdict.cost.cpu_time,
                           cost.wall_time + verdict.cost.wall_time};
    return verdict;
  };
  if (reference_) {
    const BuildOptions options = build.options + parse_options(check_.reference_options.value_or(""));
    expected = reference_->run({build.source, options, build.limits, false}, launch, plan, stop);
    const std::string message = "the reference cannot run the kernel: " + add_cost(expected.verdict).message;
    if (expected.verdict.outcome != Outcome::builds) return as_refusal(expected.verdict, message);
  }

  const Run actual = device.run(build, launch, plan, stop);
  Verdict verdict = add_cost(actual.verdict);
  verdict.warm |= build.launch != nullptr;
  if (has_crashed_while_running(verdict))
    return as_wrong_result(verdict, "the kernel crashes",
                           "the kernel crashes as it runs, and ends cleanly on the reference");
  if (verdict.outcome == Outcome::wrong_result)
    return as_wrong_result(verdict, "the kernel never ends",
                           "the kernel never ends, and ends cleanly on the reference");
  if (verdict.outcome != Outcome::builds) return verdict;

  const double tolerance = check_.tolerance.value_or(allowed_error(build.source, to_string(build.options)));
  verdict.mismatch = compare_buffers(launch, expected.buffers, actual.buffers, tolerance);
  return verdict.mismatch ? as_wrong_result(verdict, "wrong values", to_string(*verdict.mismatch)) : verdict;
}

}  // namespace clshrink::oracle
