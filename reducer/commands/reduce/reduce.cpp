#include "reducer/commands/reduce/reduce.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "oracle/base/errors.h"
#include "oracle/base/stop.h"
#include "reducer/engine/blow_up/descent.h"
#include "reducer/engine/failure/blame.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/engine/reduction/prepare.h"
#include "reducer/engine/result/saved_result.h"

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

  std::erase_if(frames, [](const std::string& frame) { return frame.starts_with("clshrink-worker"); });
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

bool saved_kernel_still_fails(ResultFolder& folder, const std::stop_token& stop) {
  const SavedResult saved{folder.path(), folder.result(), folder.saved_text()};
  const oracle::Build build = saved.build_of(saved.kernel, saved.result.needed_options);
  return Runner(saved.result.spec.target)
      .repeat(build, saved.builds_to_be_sure(), saved.shows_failure(), stop)
      .shown.has_value();
}

// Gives `runner` the folder's journal. False if the compiler is no longer the one that the folder's result is about.
bool open_journal(ResultFolder& folder, Runner& runner, const std::stop_token& stop) {
  const Result& result = folder.result();
  const std::filesystem::path journal = folder.path() / result_file::journal;
  bool is_same = result.compiler_fingerprint.empty()
                     ? oracle::versions_in(result.facts) == oracle::versions_in(runner.facts(stop))
                     : result.compiler_fingerprint == runner.fingerprint(stop);
  // Where no build was observed, only a build can tell, and the journal cannot tell which of its verdicts still hold.
  if (result.used_files == 0) {
    is_same = is_same && (folder.saved_text().empty() || saved_kernel_still_fails(folder, stop));
    if (!is_same) std::filesystem::remove(journal);
  }
  runner.keep_journal(journal, reduce_command_name, stop);
  return is_same && (result.used_files == 0 || runner.journal().knows_unchanged(result.used_files));
}

// A finished result can be read on a machine that lacks its compiler.
bool is_still_finished(ResultFolder& folder, const ReduceOptions& options, const std::stop_token& stop) try {
  const Result& result = folder.result();
  if (result.status != Result::Status::finished || (result.was_quick && !options.is_quick)) return false;
  Runner runner(result.spec.target);
  return open_journal(folder, runner, stop);
} catch (const UnusableTarget&) {
  return true;
}

std::vector<Strategy> strategies_for(const Failure& failure) {
  if (failure.policy().comes_from_size)
    return {descend_from_culprit, cut_code_against_limit, drop_options, shorten_command};
  if (failure.verdict().outcome == oracle::Outcome::wrong_result)
    return {choose_quick_launch, cut_code, drop_options, shrink_launch};
  return {try_earlier_standard, choose_quick_command, cut_code, drop_options, shorten_command};
}

Result::Status run_strategies(Reduction& reduction, const std::stop_token& at_once) try {
  for (const Strategy strategy : strategies_for(reduction.tester.failure()))
    if (strategy(reduction) == Rest::needless) break;
  return reduction.was_hurried ? Result::Status::stopped : Result::Status::finished;
} catch (const Interrupted&) {
  reduction.best.wrap_up(at_once);
  // So that the report names only the architecture that fails.
  const Argv& quick = reduction.tester.quick_command();
  if (quick.empty()) return Result::Status::stopped;
  const Trial trial =
      reduction.tester.try_command(reduction.best.saved_text(), quick, reduction.result().needed_options, at_once);
  if (trial.shown) reduction.folder.save_command(quick, trial.shown->log);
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
    if (options_.before_first_build) {
      watch_time_ = options_.before_first_build();
      if (watch_time_) folder_.keep();
      runner_.keep_journal(folder_.path() / result_file::journal, reduce_command_name, stops_.search);
    }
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
    progress_.status({.activity = "expanding macros, and removing unused code"});
    const Prepared prepared = prepare(input, result_.spec.target, tester, passes_, warn, preparation.token());
    const bool is_expanded = prepared.preparation == passes::Preparation::expanded;
    if (!is_expanded)
      progress_.note("The macros are left unexpanded: expanded, the kernel is too large or no longer fails.");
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
    const bool is_replaced = folder_.is_resumed() && !open_journal(folder_, runner_, stop);
    is_saved_kernel_in_doubt_ = is_replaced && !folder_.saved_text().empty();
    result_.facts = runner_.facts(stop);
    result_.compiler_fingerprint = runner_.fingerprint(stop);
    if (!folder_.is_resumed()) {
      folder_.begin(input, runner_.default_limits(stop));
      runner_.keep_journal(folder_.path() / result_file::journal, reduce_command_name, stop);
    }

    if (is_replaced) {
      progress_.note(fmt::format(
          "The compiler has changed since {} was written, or a file or a variable that it uses. So the results "
          "stored there are checked again.",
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
    Baseline baseline = learn_baseline(result_.spec, input, options_.slow_bar, result_.default_limits, runner_,
                                       first_builds_.token(), controls.token(), watch_time_);
    if (result_.spec.blow_up && baseline.failure->limit_crossed())
      progress_.note(fmt::format("The input takes {}{}.", baseline.was_input_stopped ? "over " : "",
                                 to_string(baseline.input_cost)));
    const oracle::Verdict& verdict = baseline.failure->verdict();
    result_.used_files = runner_.journal().last_used_files();
    result_.input_message = verdict.message;
    progress_.note("The failure: " + describe(verdict));
    if (blame_for(result_.spec.target, verdict) == Blame::unexplained)
      progress_.note(fmt::format("{}, so the mistake may be in your command or code. Read it first:\n  {}",
                                 not_shown_to_be_a_bug, verdict.message));
    identify_libraries(verdict, runner_, result_.facts, stops_.search);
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
  std::optional<Seconds> watch_time_;
  bool is_saved_kernel_in_doubt_ = false;  // it failed on another compiler
};

}  // namespace

Result reduce(const BuildSpec& spec, const std::filesystem::path& folder, const ReduceOptions& options,
              const Progress& progress, const StopTokens& stops) {
  ResultFolder held(folder, spec, progress.note);
  try {
    held.load_launch(stops.search);
    if (is_still_finished(held, options, stops.search)) return held.result();
    Run(held, options, progress, stops).reduce();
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
