#include "reducer/commands/fix/output_checker.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "oracle/base/errors.h"
#include "oracle/comparison.h"
#include "oracle/compilers/device.h"
#include "oracle/numbers.h"
#include "reducer/engine/input/launch_file.h"
#include "reducer/engine/input/parser_client.h"

namespace clshrink {
namespace {

constexpr Seconds patience(20);

// One thread, so that builds on the other cores disturb it less.
oracle::Target pocl_target() {
  return {.compiler = oracle::Device{"pocl", {{"platform", "Portable Computing Language"}, {"type", "CPU"}}},
          .environment = {{"POCL_MAX_PTHREAD_COUNT", "1"}}};
}

bool has_written(const oracle::LaunchData& launch, const oracle::Simulation& run) {
  return !std::ranges::equal(
      run.buffers, launch.arguments,
      [](const std::string& now, const oracle::Argument& argument) { return now.empty() || now == argument.bytes; });
}

// The user expects the same numbers as before, not just any numbers that the standard allows. So the standard's
// bounds on rounding error excuse no difference here.
oracle::Comparison difference(const oracle::LaunchData& launch, const oracle::Simulation& original,
                              const std::vector<std::string>& before, const std::vector<std::string>& after) {
  return compare_buffers(launch, before, after, {.seen = original.seen, .bounds = 0});
}

std::optional<oracle::Oclgrind> oclgrind_if_installed() try {
  return oracle::Oclgrind();
} catch (const UnusableTarget&) {
  return std::nullopt;
}

}  // namespace

OutputChecker::OutputChecker(const Problem& problem, ParserClient& passes, std::stop_token stop)
    : problem_(problem), stop_(std::move(stop)), oclgrind_(oclgrind_if_installed()), pocl_(pocl_target()) {
  kernels_ = passes.ask_or_empty(passes::FindKernels{problem.source.text(), problem.parse_options}, stop_);
}

// With the target's macros, so that the code that was changed is the code that runs.
oracle::Build OutputChecker::build_of(const passes::TextEdits& edits) const {
  static const RE2 standard_option(
      "-cl-(std=.*|single-precision-constant|fast-relaxed-math|mad-enable|finite-math-only|unsafe-math-optimizations)");
  Argv options = problem_.parse_options.flags;
  std::erase_if(options, [](const std::string& option) { return !RE2::FullMatch(option, standard_option); });
  std::string text = problem_.source.text(edits);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return {problem_.parse_options.definitions + "#line 1\n" + text,
          options_from(options),
          {std::min(problem_.default_limits.memory, Bytes{4ULL << 30}), 2 * patience},
          false};
}

std::optional<oracle::Run> OutputChecker::run_optimised(const passes::TextEdits& edits,
                                                        const Reference& reference) try {
  oracle::Run run = pocl_.run(build_of(edits), reference.launch, {Seconds(1) + reference.run.time, true}, stop_);
  return run.verdict.outcome == oracle::Outcome::builds ? std::optional(std::move(run)) : std::nullopt;
} catch (const UnusableTarget&) {
  return std::nullopt;
}

oracle::Simulation OutputChecker::run_unoptimised(const passes::TextEdits& edits, const oracle::LaunchData& launch,
                                                  Seconds deadline) {
  oracle::Build build = build_of(edits);
  if (oclgrind_) return oclgrind_->run(build, launch, {deadline}, stop_);
  build.options = build.options + parse_options("-cl-opt-disable");
  oracle::Run run = pocl_.run(build, launch, {deadline}, stop_);
  return {std::move(run.verdict), std::move(run.buffers), run.time};
}

OutputChecker::Reference OutputChecker::run_original(oracle::LaunchData launch, std::string data) {
  Reference reference{launch, run_unoptimised({}, launch, patience), std::move(data)};
  if (reference.run.verdict.outcome != oracle::Outcome::builds) {
    reference.obstacle = fmt::format("on {}, {}", reference.data, reference.run.verdict.message);
  } else if (!has_written(launch, reference.run)) {
    reference.obstacle = fmt::format("on {}, it writes nothing", reference.data);
  }
  return reference;
}

const OutputChecker::Reference& OutputChecker::reference_for(const passes::KernelFunction& kernel, Data data) {
  if (const auto known = references_.find({kernel.name, data}); known != references_.end()) return known->second;
  Reference reference{.obstacle = "no data can be made up for its arguments"};
  for (const std::filesystem::path& file : problem_.launch_files) {
    try {
      if (oracle::LaunchData launch = read_launch_file(file, kernels_);
          launch.kernel == kernel.name && data == Data::plain) {
        reference = run_original(std::move(launch), "your launch");
        reference.is_users_launch = true;
      }
    } catch (const BadInput&) {
      // Made-up data may still do.
    }
  }
  // Launches of growing size are tried. Many kernels skip the work-items at the border, so a small launch may write
  // nothing, and it tests little even if it does write.
  for (const unsigned side : {2, 8, 14, 32}) {
    const std::optional<oracle::LaunchData> launch = made_up_launch(kernel, side, data);
    const bool is_enough =
        reference.obstacle.empty() && (side != 8 || reference.is_users_launch || reference.run.time > Seconds(0.2));
    const bool is_hopeless = reference.run.verdict.message.starts_with("Oclgrind cannot");
    if (!launch || is_enough || is_hopeless || reference.run.verdict.cost.wall_time > patience / 2) break;
    Reference next = run_original(*launch, fmt::format("made-up data for {} work-items", launch->work_items()));
    if (next.obstacle.empty() || !reference.obstacle.empty()) reference = std::move(next);
  }
  if (reference.obstacle.empty()) reference.optimised = run_optimised({}, reference);
  // Without Oclgrind, this is the only sign of a bad address or an unset value.
  if (!oclgrind_ && reference.obstacle.empty() &&
      (!reference.optimised ||
       difference(reference.launch, reference.run, reference.run.buffers, reference.optimised->buffers).wrong))
    reference.obstacle = fmt::format("on {}, its own output changes with optimisation", reference.data);
  return references_[{kernel.name, data}] = std::move(reference);
}

// An edit outside any code, such as an attribute, belongs to the next line that has code.
std::size_t OutputChecker::edits_that_ran(const passes::TextEdits& edits, const Reference& reference) const {
  if (!oclgrind_) return edits.size();
  const std::size_t before = build_of({}).source.size() - problem_.source.text().size();
  return std::ranges::count_if(edits, [&](const passes::TextEdit& edit) {
    const auto line = reference.run.coverage.lower_bound(before + edit.offset);
    return line != reference.run.coverage.end() && line->second;
  });
}

// If the output is the same without the changed functions, it would hide any mistake in them.
bool OutputChecker::can_change_output(const Change& change, const Reference& reference) {
  const oracle::Simulation run = run_unoptimised(change.bypass, reference.launch, patience);
  if (run.verdict.outcome != oracle::Outcome::builds) return true;
  const auto [wrong, open, cause] = difference(reference.launch, reference.run, reference.run.buffers, run.buffers);
  return wrong || open;
}

OutputCheck OutputChecker::compare(const Change& change, const Reference& reference) {
  using enum OutputCheck::Outcome;
  const passes::TextEdits& edits = change.edits;
  const std::string& name = reference.launch.kernel;
  const oracle::Simulation run = run_unoptimised(edits, reference.launch, 4 * patience);
  if (run.verdict.outcome != oracle::Outcome::builds)
    return {differs, fmt::format("{} ends cleanly only without the fix: {}", name, run.verdict.message)};
  if (!run.seen.undefined.text.empty() && reference.run.seen.undefined.text.empty())
    return {differs, fmt::format("only with the fix, {} has {}", name, run.seen.undefined.text)};

  const auto between = std::bind_front(difference, std::cref(reference.launch), std::cref(reference.run));
  if (const auto [wrong, open, cause] = between(reference.run.buffers, run.buffers); wrong || open)
    return {differs, fmt::format("in {}, on {}, {}", name, reference.data, to_string(wrong ? *wrong : *open))};

  const std::optional<oracle::Run> optimised = run_optimised(edits, reference);
  const bool has_both = optimised && reference.optimised;
  // The fix for a wrong result is meant to change the optimised build, to what Oclgrind computes.
  if (has_both && (!problem_.spec.target.check || between(run.buffers, optimised->buffers).wrong)) {
    if (const auto wrong = between(reference.optimised->buffers, optimised->buffers).wrong)
      return {differs, fmt::format("in {}, optimised by PoCL, on {}, {}", name, reference.data, to_string(*wrong))};
  }

  const std::size_t ran = edits_that_ran(edits, reference);
  if (ran == 0) return {not_reached, fmt::format("on {}, {} does not reach the change", reference.data, name)};
  if (!can_change_output(change, reference))
    return {not_reached,
            fmt::format("on {}, the output of {} does not depend on the changed code", reference.data, name)};
  OutputCheck output{same, fmt::format("{} ran on {}, on {}{}{}", name,
                                       oclgrind_ ? "Oclgrind" : "PoCL's CPU device, as Oclgrind is not installed",
                                       reference.data, has_both && oclgrind_ ? ", and optimised on PoCL" : "",
                                       ran < edits.size() ? ", but reached only some of the changed lines" : "")};
  // On made-up data, or for a moment, a CPU's time says nothing about the user's program.
  constexpr Seconds worth_timing(0.01);
  if (has_both && reference.is_users_launch && reference.optimised->time >= worth_timing) {
    output.time = optimised->time;
    output.original_time = reference.optimised->time;
  }
  return output;
}

OutputCheck OutputChecker::check_kernel(const passes::KernelFunction& kernel, const Change& change) {
  OutputCheck best;
  for (const Data data : {Data::plain, Data::wide, Data::sparse}) {
    const Reference& reference = reference_for(kernel, data);
    OutputCheck one = reference.obstacle.empty()
                          ? compare(change, reference)
                          : OutputCheck{.detail = fmt::format("{} was not run: {}", kernel.name, reference.obstacle)};
    if (one.outcome == OutputCheck::Outcome::same || one.outcome == OutputCheck::Outcome::differs) return one;
    if (data == Data::plain || one.outcome < best.outcome) best = std::move(one);
    if (reference.run.verdict.cost.wall_time > patience / 10) break;
  }
  return best;
}

OutputCheck OutputChecker::check(const passes::TextEdits& edits, const FixSites& sites) try {
  if (const passes::Language& language = language_of(problem_.spec.target); !language.has_reference)
    return {.detail = fmt::format("clshrink has no reference to run {} on, so run your own tests", language.name)};
  constexpr std::size_t max_kernels = 3;
  std::set<std::string> functions;
  Change change{edits};
  for (const FixSite& each : sites)
    if (functions.insert(each.site->function).second)
      std::ranges::copy(each.site->bypass, std::back_inserter(change.bypass));

  OutputCheck output;
  Argv details;
  std::size_t reaching = 0;
  for (const passes::KernelFunction& kernel : kernels_) {
    if (std::ranges::find_first_of(kernel.functions, functions) == kernel.functions.end() || ++reaching > max_kernels)
      continue;
    OutputCheck one = check_kernel(kernel, change);
    if (one.outcome == OutputCheck::Outcome::differs) return one;
    details.push_back(one.detail);
    if (one.outcome < output.outcome) output = std::move(one);
  }
  if (reaching > max_kernels) details.push_back(fmt::format("{} more were not run", reaching - max_kernels));
  output.detail =
      details.empty() ? "no kernel function reaches the change" : fmt::format("{}", fmt::join(details, "; "));
  return output;
} catch (const UnusableTarget& error) {
  return {.detail = error.what()};
} catch (const Interrupted&) {
  return {.detail = "the search was stopped first"};
}

}  // namespace clshrink
