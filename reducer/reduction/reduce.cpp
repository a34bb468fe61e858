#include "reducer/reduction/reduce.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "oracle/base/errors.h"
#include "oracle/base/stop.h"
#include "reducer/input/parser_client.h"
#include "reducer/reduction/reducer.h"

namespace clshrink {
namespace {

using Clock = std::chrono::steady_clock;

std::string describe(const oracle::Verdict& verdict) {
  return to_string(verdict.signature) + (verdict.over_limit || verdict.mismatch ? " (" + verdict.message + ")" : "");
}

unsigned jobs_that_fit(unsigned jobs, const Baseline& baseline, const Limits& defaults, const Progress& progress) {
  const auto room = static_cast<unsigned>(
      std::clamp<std::uint64_t>(defaults.memory.count / baseline.with_margin.memory.count, 1, jobs));
  if (room < jobs) {
    progress.note(fmt::format("Running {} at a time, not {}: each build may take {}.", room, jobs,
                              to_string(baseline.with_margin.memory)));
  }
  return room;
}

// With these a vendor can turn the offsets in a stack into names.
void identify_libraries(const oracle::Verdict& verdict, const oracle::Target& target, oracle::DeviceInfo& facts,
                        const std::stop_token& stop) {
  std::set<std::string> files = verdict.profile.files;
  static const RE2 library(R"((/[^\s()]+\.so[\w.-]*))");
  std::string path;
  for (re2::StringPiece log(verdict.log); RE2::FindAndConsume(&log, library, &path);) files.insert(path);
  std::vector<std::string> frames = verdict.signature.hot_spot.empty() ? verdict.stack : verdict.signature.hot_spot;
  constexpr std::size_t max_frames = 16;
  frames.resize(std::min(frames.size(), max_frames));

  int count = 0;
  for (const std::string& file : files) {
    const std::string name = std::filesystem::path(file).filename();
    if (std::ranges::none_of(frames, [&](const std::string& frame) { return frame.starts_with(name + "+0x"); }))
      continue;
    if (const std::string identity = oracle::Oracle(target).identify(file, stop); !identity.empty())
      facts[fmt::format("library_{}", ++count)] = fmt::format("{} ({})", name, identity);
  }
}

Bytes own_peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {static_cast<std::uint64_t>(usage.ru_maxrss) << 10};
}

Result::Status search_within_budget(Reducer& reduction, const ReduceOptions& options, Clock::time_point start,
                                    const std::stop_token& stop) try {
  const DeadlineStop alarm(stop, start, options.budget);
  // Growing a unit back to the limit takes the rest.
  const DeadlineStop hurry({}, start, options.budget ? std::optional(0.6 * *options.budget) : std::nullopt);
  if (reduction.search_blow_up(hurry.token(), alarm.token()))
    return reduction.was_hurried() ? Result::Status::stopped : Result::Status::finished;
  reduction.search(options.is_quick, alarm.token());
  return Result::Status::finished;
} catch (const Interrupted&) {
  return Result::Status::stopped;
}

void run(ResultFolder& folder, const ReduceOptions& options, const Progress& progress, const StopTokens& stops) {
  const Clock::time_point start = Clock::now();
  // With less than these, not even a quick kernel would be saved.
  const auto budget_or = [&](Seconds least, Seconds more = {}) {
    return options.budget ? std::optional(std::max(*options.budget, least) + more) : std::nullopt;
  };
  constexpr Seconds min_for_the_input(5), min_for_the_controls(15);
  const DeadlineStop first_builds(stops.search, start, budget_or(min_for_the_input));
  const DeadlineStop controls(stops.search, start, budget_or(min_for_the_controls));
  Result& result = folder.result();
  folder.load_launch(stops.search);
  const BuildSpec& spec = result.spec;
  const Seconds earlier_time = result.time;
  ParserClient passes;
  std::vector<oracle::Oracle> oracles;
  while (oracles.size() < options.jobs) oracles.emplace_back(spec.target).on_progress(progress.on_running_build);

  progress.status({.activity = "reading"});
  const Input input = folder.is_resumed()
                          ? folder.stored_input(passes)
                          : read_input(spec, Reading::to_expand, passes, oracles[0], first_builds.token());
  if (folder.is_resumed()) {
    progress.note(fmt::format("Resuming in {}.", folder.path().string()));
  } else {
    result.facts = oracles[0].facts(stops.search);
    folder.begin(input, oracles[0].default_limits(stops.search));
  }
  progress.note("Target: " + describe(spec.target, result.facts));
  for (const std::string& protection : oracle::missing_protections(spec.target))
    progress.note("Warning: " + protection);

  BuildPool pool(options.jobs, [&](unsigned at, const oracle::Build& build, const std::stop_token& stop) {
    return oracles[at].build(build, stop);
  });
  const int unused_earlier = result.unused_builds;
  Journal journal(
      folder.path() / result_file::journal,
      [&](const oracle::Build& build, const std::stop_token& stop, const Speculator& guess) {
        oracle::Verdict verdict = pool.build(build, stop, guess);
        result.unused_builds = unused_earlier + pool.unused();
        if (progress.on_verdict) progress.on_verdict(verdict);
        return verdict;
      },
      options.jobs);
  const Progress timed{[&](const Status& status) {
                         result.time = earlier_time + (Clock::now() - start);
                         result.own_peak_memory = std::max(result.own_peak_memory,
                                                           Bytes{own_peak_memory().count + passes.peak_memory().count});
                         progress.status(status);
                       },
                       progress.note};
  result.status = Result::Status::running;
  progress.status({.activity = "first builds"});
  const Baseline baseline =
      learn_baseline(result.spec, input, result.default_limits, journal, first_builds.token(), controls.token());
  if (spec.blow_up)
    progress.note(fmt::format("The input takes {}{}.", baseline.was_input_stopped ? "over " : "",
                              to_string(baseline.input_cost)));
  progress.note("The failure: " + describe(baseline.failure->verdict()));
  identify_libraries(baseline.failure->verdict(), spec.target, result.facts, stops.search);
  const unsigned jobs = jobs_that_fit(options.jobs, baseline, result.default_limits, progress);
  pool.use_at_most(jobs);
  journal.set_jobs(jobs);
  // If the budget ends here, the check of the prepared input is the last check.
  const DeadlineStop preparation(stops.search, start,
                                 budget_or(min_for_the_controls, 2 * baseline.failure->verdict().cost.wall_time));
  Reducer reduction(folder, input, baseline, pool, journal, passes, timed, preparation.token());

  reduction.finish(search_within_budget(reduction, options, start, stops.search), stops.at_once);
  folder.write();
}

}  // namespace

Result reduce(const BuildSpec& spec, const std::filesystem::path& folder, const ReduceOptions& options,
              const Progress& progress, const StopTokens& stops) {
  Progress heard = progress;
  if (!heard.status) heard.status = [](const Status& /*status*/) {};
  if (!heard.note) heard.note = [](const std::string& /*note*/) {};
  ResultFolder held(folder, spec, heard.note);
  const bool wants_sweep = held.result().was_quick && !options.is_quick;
  if (held.result().status == Result::Status::finished && !wants_sweep) return held.result();
  try {
    run(held, options, heard, stops);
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
