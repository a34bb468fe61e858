#include "reducer/reduction/reduce.h"

#include <fmt/format.h>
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

// Asks for a stop when `stop` does, or at the deadline.
class Alarm {
 public:
  Alarm(const std::stop_token& stop, Clock::time_point start, std::optional<oracle::Seconds> time)
      : relay_(stop, [this] { source_.request_stop(); }) {
    if (!time) return;
    timer_ = std::jthread([this, deadline = start + *time](const std::stop_token& cancelled) {
      if (rest(deadline - Clock::now(), cancelled)) source_.request_stop();
    });
  }
  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> relay_;
  std::jthread timer_;
};

std::string describe(const oracle::Verdict& verdict) {
  return to_string(verdict.signature) + (verdict.over_limit ? " (" + verdict.message + ")" : "");
}

unsigned jobs_that_fit(unsigned jobs, const Failure& failure, const oracle::Limits& defaults,
                       const Progress& progress) {
  const auto room = static_cast<unsigned>(
      std::clamp<std::uint64_t>(defaults.memory.count / failure.with_margin.memory.count, 1, jobs));
  if (room < jobs) {
    progress.note(fmt::format("Running {} at a time, not {}: each build may take {}.", room, jobs,
                              to_string(failure.with_margin.memory)));
  }
  return room;
}

void warn_of_slow_builds(const Failure& failure, const Progress& progress) {
  constexpr oracle::Seconds slow(10);
  constexpr double usual_builds = 100;
  const oracle::Cost& cost = failure.verdict.cost;
  // Other failures get cheaper as the kernel shrinks.
  if (!failure.is_threshold() || cost.wall_time < slow) return;
  const std::uint64_t megabytes = (failure.empty_cost.memory * 3).count >> 20;
  const double seconds = std::ceil(3 + 4 * failure.empty_cost.cpu_time.count());
  const bool is_memory = failure.verdict.outcome == oracle::Outcome::memory;
  const bool is_lower = is_memory ? oracle::Bytes{megabytes << 20} < std::min(cost.memory, failure.limits.memory) * 0.75
                                  : seconds < 0.75 * failure.limits.time.count();
  const std::string lower =
      is_memory ? fmt::format("--max-memory {}M", megabytes) : fmt::format("--timeout {}s", seconds);
  progress.note(fmt::format("Each failing build takes {}, so the reduction may take {}.{}",
                            oracle::to_string(cost.wall_time), oracle::to_string(cost.wall_time * usual_builds),
                            is_lower ? " A lower limit is reached sooner: try " + lower + "." : ""));
}

oracle::Bytes own_peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {static_cast<std::uint64_t>(usage.ru_maxrss) << 10};
}

void run(ResultFolder& folder, const Job& given, const Effort& effort, const Progress& progress, const Stops& stops) {
  const Clock::time_point start = Clock::now();
  // With less than these, not even a quick kernel would be saved.
  const auto budget_or = [&](oracle::Seconds least, oracle::Seconds more = {}) {
    return effort.budget ? std::optional(std::max(*effort.budget, least) + more) : std::nullopt;
  };
  constexpr oracle::Seconds least_for_the_input(5), least_for_the_controls(15);
  const Alarm first_builds(stops.search, start, budget_or(least_for_the_input));
  const Alarm controls(stops.search, start, budget_or(least_for_the_controls));
  Result& result = folder.result();
  const Job& job = folder.is_resumed() ? result.job : given;
  const oracle::Seconds earlier_time = result.time;
  PassesProcess passes;
  std::vector<oracle::Oracle> oracles;
  while (oracles.size() < effort.jobs) oracles.emplace_back(job.target);

  progress.status({.activity = "reading"});
  const Input input = folder.is_resumed()
                          ? folder.stored_input(passes)
                          : read_input(job, Reading::to_expand, passes, oracles[0], first_builds.token());
  if (folder.is_resumed()) {
    progress.note(fmt::format("Resuming in {}.", folder.path().string()));
  } else {
    result.facts = oracles[0].facts(stops.search);
    folder.begin(input, oracles[0].default_limits(stops.search));
  }
  progress.note("Target: " + describe(job.target, result.facts));
  for (const std::string& protection : oracle::missing_protections(job.target)) progress.note("Warning: " + protection);

  Builders builders(effort.jobs, [&](unsigned at, const oracle::Build& build, const std::stop_token& stop) {
    return oracles[at].build(build, stop);
  });
  const int unused_earlier = result.unused_builds;
  Journal journal(folder.path() / result_file::journal,
                  [&](const oracle::Build& build, const std::stop_token& stop, const Guess& guess) {
                    oracle::Verdict verdict = builders.build(build, stop, guess);
                    result.unused_builds = unused_earlier + builders.unused();
                    if (progress.vet) progress.vet(verdict);
                    return verdict;
                  });
  const Progress timed{[&](const Status& status) {
                         result.time = earlier_time + (Clock::now() - start);
                         result.own_peak_memory =
                             std::max(result.own_peak_memory,
                                      oracle::Bytes{own_peak_memory().count + passes.peak_memory().count});
                         progress.status(status);
                       },
                       progress.note};
  result.status = Result::Status::running;
  progress.status({.activity = "first builds"});
  const Failure failure =
      learn_failure(result.job, input, result.default_limits, journal, first_builds.token(), controls.token());
  progress.note("The failure: " + describe(failure.verdict));
  warn_of_slow_builds(failure, progress);
  builders.use_at_most(jobs_that_fit(effort.jobs, failure, result.default_limits, progress));
  // If the budget ends here, the check of the prepared input is the last check.
  const Alarm preparation(stops.search, start, budget_or(least_for_the_controls, 2 * failure.verdict.cost.wall_time));
  Reduction reduction(folder, input, failure, builders, journal, passes, timed, preparation.token());

  const Alarm alarm(stops.search, start, effort.budget);
  Result::Status status = Result::Status::finished;
  try {
    reduction.search(alarm.token());
  } catch (const oracle::Interrupted&) {
    status = Result::Status::stopped;
  }
  reduction.finish(status, stops.at_once);
  folder.write();
}

}  // namespace

Result reduce(const Job& job, const std::filesystem::path& folder, const Effort& effort, const Progress& progress,
              const Stops& stops) {
  Progress heard = progress;
  if (!heard.status) heard.status = [](const Status& /*status*/) {};
  if (!heard.note) heard.note = [](const std::string& /*note*/) {};
  ResultFolder held(folder, job, heard.note);
  if (held.result().status == Result::Status::finished) return held.result();
  try {
    run(held, job, effort, heard, stops);
  } catch (const oracle::Interrupted&) {
    // The journal has the first builds, which may have been slow.
    if (stops.search.stop_requested()) throw;
    if (!held.saved_text().empty()) return read_result(folder);
    throw NoFailure(fmt::format("the budget of {} ended during the first builds, so no kernel is saved. Give a larger "
                                "--budget; or, if the build hangs, a --timeout that is well below the budget.",
                                oracle::to_string(effort.budget.value_or(oracle::Seconds()))),
                    {.outcome = oracle::Outcome::time});
  } catch (const std::exception&) {
    held.discard_if_empty();
    throw;
  }
  return held.result();
}

}  // namespace clshrink
