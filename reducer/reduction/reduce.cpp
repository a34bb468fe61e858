#include "reducer/reduction/reduce.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <thread>

#include "oracle/errors.h"
#include "reducer/reduction/passes_process.h"
#include "reducer/reduction/reduction.h"
#include "reducer/rest.h"

namespace clshrink {
namespace {

using Clock = std::chrono::steady_clock;

// Asks for a stop when `stop` does, or at the deadline.
class Alarm {
 public:
  Alarm(const std::stop_token& stop, std::optional<Clock::time_point> deadline)
      : relay_(stop, [this] { source_.request_stop(); }) {
    if (!deadline) return;
    timer_ = std::jthread([this, deadline](const std::stop_token& cancelled) {
      if (rest(*deadline - Clock::now(), cancelled)) source_.request_stop();
    });
  }
  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> relay_;
  std::jthread timer_;
};

std::string describe(const oracle::Verdict& verdict) {
  return verdict.over_limit ? fmt::format("{} ({})", verdict.signature, verdict.message) : verdict.signature;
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
  const std::string lower = failure.verdict.outcome == oracle::Outcome::memory
                                ? fmt::format("--max-memory {}M", (failure.empty_cost.memory * 3).count >> 20)
                                : fmt::format("--timeout {:.0f}s", 3 + 4 * failure.empty_cost.cpu_time.count());
  progress.note(
      fmt::format("Each failing build takes {}, so the reduction may take {}. A lower limit is reached sooner: try {}.",
                  oracle::to_string(cost.wall_time), oracle::to_string(cost.wall_time * usual_builds), lower));
}

oracle::Bytes own_peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {static_cast<std::uint64_t>(usage.ru_maxrss) << 10};
}

void run(ResultFolder& folder, const Job& job, const Effort& effort, const Progress& progress, const Stops& stops) {
  const Clock::time_point start = Clock::now();
  Result& result = folder.result();
  const oracle::Seconds earlier_time = result.time;
  PassesProcess passes;
  std::vector<oracle::Oracle> oracles;
  while (oracles.size() < effort.jobs) oracles.emplace_back(job.target);

  progress.status({.activity = "reading"});
  const Input input = folder.is_resumed() ? folder.stored_input(passes)
                                          : read_input(job, Reading::to_expand, passes, oracles[0], stops.search);
  if (folder.is_resumed()) {
    progress.note(fmt::format("Resuming in {}.", folder.path().string()));
  } else {
    result.facts = oracles[0].facts(stops.search);
    folder.begin(input, oracles[0].default_limits(stops.search));
  }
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
  const Failure failure = learn_failure(result.job, input, result.default_limits, journal, stops.search);
  progress.note("The failure: " + describe(failure.verdict));
  warn_of_slow_builds(failure, progress);
  builders.use_at_most(jobs_that_fit(effort.jobs, failure, result.default_limits, progress));
  Reduction reduction(folder, input, failure, builders, journal, passes, timed, stops.search);

  std::optional<Clock::time_point> deadline;
  if (effort.budget) deadline = start + std::chrono::duration_cast<Clock::duration>(*effort.budget);
  const Alarm alarm(stops.search, deadline);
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
  ResultFolder held(folder, job);
  if (held.result().status == Result::Status::finished) return held.result();
  Progress heard = progress;
  if (!heard.status) heard.status = [](const Status& /*status*/) {};
  if (!heard.note) heard.note = [](const std::string& /*note*/) {};
  try {
    run(held, job, effort, heard, stops);
  } catch (const oracle::Interrupted&) {
    throw;  // the journal has the first builds, which may have been slow
  } catch (const std::exception&) {
    held.discard_if_empty();
    throw;
  }
  return held.result();
}

}  // namespace clshrink
