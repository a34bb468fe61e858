#include "reducer/reduction/reduce.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "oracle/base/errors.h"
#include "oracle/base/stop.h"
#include "reducer/input/parser_client.h"
#include "reducer/reduction/prepare.h"
#include "reducer/reduction/reduction.h"

namespace clshrink {
namespace {

using Clock = std::chrono::steady_clock;

std::string describe(const oracle::Verdict& verdict) {
  return to_string(verdict.signature) + (verdict.over_limit || verdict.mismatch ? " (" + verdict.message + ")" : "");
}

// With these a vendor can turn the offsets in a stack into names.
void identify_libraries(const oracle::Verdict& verdict, Runner& runner, oracle::DeviceInfo& facts,
                        const std::stop_token& stop) {
  std::set<std::string> files = verdict.profile.files;
  static const RE2 library(R"((/[^\s()]+\.so[\w.-]*))");
  std::string path;
  for (re2::StringPiece log(verdict.log); RE2::FindAndConsume(&log, library, &path);) files.insert(path);
  std::vector<std::string> frames = verdict.signature.hot_spot.empty() ? verdict.stack : verdict.signature.hot_spot;
  constexpr std::size_t max_frames = 16;
  frames.resize(std::min(frames.size(), max_frames));

  int count = 0;
  std::set<std::string> seen;  // a library may be reached by several paths
  for (const std::string& file : files) {
    const std::string name = std::filesystem::path(file).filename();
    if (std::ranges::none_of(frames, [&](const std::string& frame) { return frame.starts_with(name + "+0x"); }))
      continue;
    if (const std::string identity = runner.identify(file, stop); !identity.empty() && seen.insert(identity).second)
      facts[fmt::format("library_{}", ++count)] = fmt::format("{} ({})", name, identity);
  }
}

// A result that has no fingerprint can only be told by the compiler's version.
bool has_another_compiler(const Result& result, Runner& runner, const std::stop_token& stop) {
  if (!result.compiler_fingerprint.empty()) return result.compiler_fingerprint != runner.fingerprint(stop);
  return oracle::versions_in(result.facts) != oracle::versions_in(runner.facts(stop));
}

// A finished result can be read on a machine that lacks its compiler.
bool is_still_finished(const Result& result, const ReduceOptions& options, const std::stop_token& stop) try {
  if (result.status != Result::Status::finished || (result.was_quick && !options.is_quick)) return false;
  Runner runner(result.spec.target);
  return !has_another_compiler(result, runner, stop);
} catch (const UnusableTarget&) {
  return true;
}

Result::Status run_strategies(Reduction& reduction, const std::stop_token& at_once) try {
  for (const Strategy strategy : reduction.tester.failure().strategies())
    if (strategy(reduction) == Rest::needless) break;
  return reduction.was_hurried ? Result::Status::stopped : Result::Status::finished;
} catch (const Interrupted&) {
  reduction.best.wrap_up(at_once);
  return Result::Status::stopped;
}

// One run of the command, from the first build to the last.
class Run {
 public:
  Run(ResultFolder& folder, const ReduceOptions& options, const Progress& progress, const StopTokens& stops)
      : folder_(folder),
        result_(folder.result()),
        options_(options),
        progress_(progress),
        stops_(stops),
        runner_(result_.spec.target, options.jobs, progress.on_builds) {}

  void reduce() {
    const Input input = open_input();
    FailureTester tester(runner_, learn_failure(input), without_headers(result_.spec.options));
    // If the budget ends here, the check of the prepared input is the last check.
    const DeadlineStop preparation(stops_.search, start_,
                                   budget_or(min_for_the_controls, 2 * tester.failure().verdict().cost.wall_time));
    if (is_saved_kernel_in_doubt_) {
      const auto verdict = tester.try_variant(folder_.saved_text(), tester.options(), preparation.token());
      folder_.reconfirm(verdict ? std::optional(tester.failure().located(*verdict)) : std::nullopt);
    }

    // These are counted again as the journal is replayed.
    result_.passes.clear();
    result_.history.clear();
    Reporter reporter(result_, runner_, tester, passes_, progress_, start_);
    const auto warn = [&](const std::string& warning) { progress_.note("Warning: " + warning + "."); };
    progress_.status({.activity = "expanding macros"});
    const Prepared prepared = prepare(input, result_.spec.target, tester, passes_, warn, preparation.token());
    const bool is_expanded = prepared.preparation == passes::Preparation::expanded;
    if (!is_expanded) progress_.note("The failure disappears when macros are expanded, so they are left unexpanded.");
    result_.before = prepared.before;
    result_.history.emplace_back(0, prepared.before.tokens);
    Best best(folder_, tester, passes_, reporter, prepared.preparation == passes::Preparation::lines);
    if (prepared.is_input_as_given) {
      best.save_input(prepared.confirmed, input.source.text);
    } else {
      best.save(prepared.confirmed, render(prepared.confirmed).text, prepared.verdict);
    }

    if (options_.before_search) options_.before_search();

    const DeadlineStop alarm(stops_.search, start_, options_.budget);
    const auto deadline = options_.budget ? start_ + std::chrono::duration_cast<Clock::duration>(*options_.budget)
                                          : Clock::time_point::max();
    Reduction reduction{best,     tester,  runner_,  *prepared.tolerant_parser, passes_,
                        reporter, folder_, prepared, options_.is_quick,         alarm.token(),
                        deadline};
    result_.status = run_strategies(reduction, stops_.at_once);
    reporter.show("done");
    folder_.write();
  }

 private:
  // With less than these, not even a quick kernel would be saved.
  static constexpr Seconds min_for_the_input{5}, min_for_the_controls{15};
  std::optional<Seconds> budget_or(Seconds least, Seconds more = {}) const {
    return options_.budget ? std::optional(std::max(*options_.budget, least) + more) : std::nullopt;
  }

  Input open_input() {
    const std::stop_token& stop = stops_.search;
    progress_.status({.activity = "reading"});
    Input input = folder_.is_resumed()
                      ? folder_.stored_input(passes_)
                      : read_input(result_.spec, Reading::to_expand, passes_, runner_, first_builds_.token());
    const bool is_replaced = folder_.is_resumed() && has_another_compiler(result_, runner_, stop);
    is_saved_kernel_in_doubt_ =
        !folder_.saved_text().empty() && result_.compiler_fingerprint != runner_.fingerprint(stop);
    // Without a fingerprint, the journal's verdicts could not be told from those of the new compiler.
    if (is_replaced && result_.compiler_fingerprint.empty())
      std::filesystem::remove(folder_.path() / result_file::journal);
    result_.facts = runner_.facts(stop);
    result_.compiler_fingerprint = runner_.fingerprint(stop);
    if (!folder_.is_resumed()) folder_.begin(input, runner_.default_limits(stop));
    runner_.keep_journal(folder_.path() / result_file::journal, "reduce", stop);

    if (is_replaced) {
      progress_.note(
          fmt::format("The compiler has changed since {} was written, so the results stored there are checked again.",
                      folder_.path().string()));
    } else if (folder_.is_resumed()) {
      progress_.note(fmt::format("Resuming in {}.", folder_.path().string()));
    }
    progress_.note("Target: " + describe(result_.spec.target, result_.facts));
    for (const std::string& protection : oracle::missing_protections(result_.spec.target))
      progress_.note("Warning: " + protection);
    return input;
  }

  Baseline learn_failure(const Input& input) {
    result_.status = Result::Status::running;
    progress_.status({.activity = "first builds"});
    const DeadlineStop controls(stops_.search, start_, budget_or(min_for_the_controls));
    Baseline baseline =
        learn_baseline(result_.spec, input, result_.default_limits, runner_, first_builds_.token(), controls.token());
    if (result_.spec.blow_up && baseline.failure->limit_crossed())
      progress_.note(fmt::format("The input takes {}{}.", baseline.was_input_stopped ? "over " : "",
                                 to_string(baseline.input_cost)));
    progress_.note("The failure: " + describe(baseline.failure->verdict()));
    identify_libraries(baseline.failure->verdict(), runner_, result_.facts, stops_.search);
    if (const unsigned jobs = runner_.fit_jobs(baseline.with_margin.memory, stops_.search); jobs < options_.jobs) {
      progress_.note(fmt::format("Running {} at a time, not {}: each build may take {}.", jobs, options_.jobs,
                                 to_string(baseline.with_margin.memory)));
    }
    return baseline;
  }

  ResultFolder& folder_;
  Result& result_;
  const ReduceOptions& options_;
  const Progress& progress_;
  const StopTokens& stops_;
  const Clock::time_point start_ = Clock::now();
  const DeadlineStop first_builds_{stops_.search, start_, budget_or(min_for_the_input)};
  ParserClient passes_;
  Runner runner_;
  bool is_saved_kernel_in_doubt_ = false;  // it failed on another compiler, or on an unknown one
};

}  // namespace

Result reduce(const BuildSpec& spec, const std::filesystem::path& folder, const ReduceOptions& options,
              const Progress& progress, const StopTokens& stops) {
  Progress heard = progress;
  if (!heard.status) heard.status = [](const Status& /*status*/) {};
  if (!heard.note) heard.note = [](const std::string& /*note*/) {};
  ResultFolder held(folder, spec, heard.note);
  if (is_still_finished(held.result(), options, stops.search)) return held.result();
  try {
    held.load_launch(stops.search);
    Run(held, options, heard, stops).reduce();
  } catch (const Interrupted&) {
    // The journal has the first builds, which may have been slow.
    if (stops.search.stop_requested()) throw;
    if (!held.saved_text().empty()) return read_result(folder);
    throw NoFailure(fmt::format("the budget of {} ended during the first builds, so no kernel is saved. Give a larger "
                                "--budget; or, if the build hangs, a --timeout that is well below the budget.",
                                to_string(options.budget.value_or(Seconds()))),
                    {.outcome = oracle::Outcome::time});
  } catch (const DiskFull&) {
    throw;
  } catch (const std::exception&) {
    held.discard_if_empty();
    throw;
  }
  return held.result();
}

}  // namespace clshrink
