// Submits the schedule in rounds, each as one job array. What a round leaves undone is in the next.
#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "oracle/base/errors.h"
#include "oracle/base/stop.h"
#include "oracle/base/text.h"
#include "oracle/client/process.h"
#include "reducer/commands/batch/run/runners.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// The value of sbatch's -M or --clusters; empty for the local cluster.
std::string clusters_in(const Argv& arguments) {
  static const RE2 flag("-M(.*)|--clusters?(?:=(.*))?");
  std::string clusters, joined, assigned;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (!RE2::FullMatch(arguments[at], flag, &joined, &assigned)) continue;
    clusters = joined + assigned;
    if (clusters.empty() && at + 1 < arguments.size()) clusters = arguments[++at];
  }
  return clusters;
}

// The jobs of one batch. They are found by a name made from its folder, so that a kill cannot lose track of them.
class Queue {
 public:
  Queue(const fs::path& folder, const Slurm& slurm)
      : name_(fmt::format("clshrink-{:012x}", digest_of(folder.string()) >> 16)),
        clusters_(clusters_in(slurm.sbatch_arguments)) {}

  void submit(const Argv& arguments, const fs::path& script, std::size_t tasks) const {
    std::string logs;
    for (const char letter : script.parent_path().string()) logs.append(letter == '%' ? 2 : 1, letter);
    Argv command{"sbatch", "--requeue", "--open-mode=append", "--output=" + logs + "/%a.log"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    command.insert(command.end(), {"--job-name=" + name_, fmt::format("--array=0-{}", tasks - 1), script});
    if (const ProcessResult sbatch = call(command); !has_succeeded(sbatch)) {
      throw UnusableTarget(fmt::format(
          "sbatch refused the jobs:\n{}\nCorrect --sbatch, or lower -j to ask for fewer tasks.", trim(sbatch.output)));
    }
  }

  // Also true if squeue fails, since the jobs may still exist while the controller is down.
  bool may_have_jobs() const {
    const ProcessResult squeue = call(on_our_jobs({"squeue", "--all", "--noheader", "--format=queued:%i"}));
    return !has_succeeded(squeue) || squeue.output.find("queued:") != std::string::npos;
  }

  void cancel(const std::stop_token& give_up) const {
    if (const ProcessResult scancel = call(on_our_jobs({"scancel"})); !has_succeeded(scancel))
      throw UnusableTarget(fmt::format("Slurm does not answer:\n{}", trim(scancel.output)));
    while (!give_up.stop_requested() && may_have_jobs()) sleep_unless_stopped(1s, give_up);
  }

 private:
  Argv on_our_jobs(Argv command) const {
    command.insert(command.end(), {"--name=" + name_, fmt::format("--user={}", getuid())});
    if (!clusters_.empty()) command.insert(command.end(), {"-M", clusters_});
    return command;
  }
  static ProcessResult call(const Argv& command) { return oracle::run({command}, {{1U << 30}, 5min}); }
  static bool has_succeeded(const ProcessResult& run) { return run.ending == Ending::exited && run.code == 0; }

  std::string name_, clusters_;
};

// One job array.
class Round {
 public:
  Round(Batch& batch, const std::vector<WorkItem>& turns, unsigned max_tasks)
      : batch_(batch),
        name_(std::max(next_name_in(batch.folder / batch_file::records), next_name_in(batch.folder / "slurm"))) {
    // A check is often quicker than the start of a task.
    constexpr std::size_t checks_for_a_task = 20;
    const std::size_t wanted =
        turns.front().rank == Rank::check ? 1 + (turns.size() - 1) / checks_for_a_task : turns.size();
    tasks_.resize(std::min<std::size_t>(wanted, max_tasks));
    for (std::size_t at = 0; at < turns.size(); ++at) tasks_[at % tasks_.size()].turns.push_back(turns[at]);
  }

  fs::path folder() const { return batch_.folder / "slurm" / name_; }

  void submit(const Queue& queue, const Slurm& slurm, std::optional<Time> deadline) const {
    for (std::size_t task = 0; task < tasks_.size(); ++task)
      write_task(folder() / fmt::format("{}.json", task), batch_, tasks_[task].turns, records_of(task), deadline);
    write_file(folder() / "job.sh",
               fmt::format("#!/bin/sh\nexec {} batch --task {}/\"$SLURM_ARRAY_TASK_ID\".json\n",
                           shell_quote({fs::read_symlink("/proc/self/exe")}), shell_quote({folder()})));
    queue.submit(slurm.sbatch_arguments, folder() / "job.sh", tasks_.size());
  }

  // Shows the tasks' news on the page. The schedule hears of it only at the end, since a task may yet be requeued.
  void read_news() {
    for (std::size_t index = 0; index < tasks_.size(); ++index) {
      Task& task = tasks_[index];
      const std::size_t offset = task.offset;
      read_records(records_of(index), task.offset,
                   [&](Digest key, const Label& /*label*/, Record record) { task.news[key] = std::move(record); });
      if (task.offset == offset) continue;
      for (const WorkItem& turn : task.turns) {
        const Record* record = news_of(task, turn);
        if (record != nullptr && record->outage.empty()) batch_.records[turn.entry] = *record;
      }
    }
  }

  // False if no task was heard from.
  bool settle(Schedule& schedule, bool was_cancelled) {
    read_news();
    // Outages are handled after all other results, so that one dead node does not condemn a target that answers on the
    // others.
    std::vector<std::pair<WorkItem, const Record*>> outages;
    for (const Task& task : tasks_) {
      bool is_explained = was_cancelled;
      for (const WorkItem& turn : task.turns) {
        const Record* record = news_of(task, turn);
        if (record == nullptr) {
          schedule.put_back(turn, !std::exchange(is_explained, true));
        } else if (record->outage.empty()) {
          schedule.finish(turn, *record, Clock::now());
        } else {
          outages.emplace_back(turn, record);
          is_explained = true;
        }
      }
    }
    for (const auto& [turn, record] : outages) schedule.finish(turn, *record, Clock::now());
    return std::ranges::any_of(tasks_, [](const Task& task) { return !task.news.empty(); });
  }

 private:
  struct Task {
    std::vector<WorkItem> turns;
    std::size_t offset = 0;
    std::map<Digest, Record> news;
  };

  fs::path records_of(std::size_t task) const {
    return batch_.folder / batch_file::records / fmt::format("{}-{}.jsonl", name_, task);
  }
  const Record* news_of(const Task& task, const WorkItem& turn) const {
    const auto found = task.news.find(batch_.entries[turn.entry].key());
    return found == task.news.end() ? nullptr : &found->second;
  }

  Batch& batch_;
  std::string name_;
  std::vector<Task> tasks_;
};

// False if the round had to be cancelled.
bool await(Round& round, const Queue& queue, const Schedule& schedule, const Tick& tick, const StopTokens& stops) {
  const Time start = Clock::now();
  while (queue.may_have_jobs()) {
    const Time now = Clock::now();
    // Running tasks end by themselves at the deadline.
    if (stops.search.stop_requested() || schedule.is_over(now - 30s)) {
      queue.cancel(stops.at_once);
      return false;
    }
    round.read_news();
    tick();
    // Administrators frown on frequent calls of squeue.
    sleep_unless_stopped(std::clamp<Seconds>((now - start) / 20, 500ms, 30s), stops.search);
  }
  return !schedule.is_over(Clock::now());
}

}  // namespace

void run_on_slurm(Batch& batch, Schedule& schedule, const Slurm& slurm, const Tick& tick, const StopTokens& stops) {
  const Queue queue(batch.folder, slurm);
  bool has_heard = false;
  for (int silent_rounds = 0;
       !schedule.is_done() && !schedule.is_over(Clock::now()) && !stops.search.stop_requested();) {
    std::vector<WorkItem> turns;
    while (const std::optional<WorkItem> turn = schedule.next(Clock::now())) turns.push_back(*turn);
    if (turns.empty()) {
      tick();
      sleep_unless_stopped(1s, stops.search);
      continue;
    }
    Round round(batch, turns, slurm.max_tasks);
    round.submit(queue, slurm, schedule.resources().deadline);
    const bool was_cancelled = !await(round, queue, schedule, tick, stops);
    has_heard |= round.settle(schedule, was_cancelled);
    if (!has_heard && !was_cancelled && ++silent_rounds == 3) {
      throw UnusableTarget(
          fmt::format("no Slurm task has done any work. The nodes must see clshrink, the kernels and {} under the same "
                      "paths as this machine. The tasks' logs are in {}.",
                      batch.folder.string(), round.folder().string()));
    }
  }
}

void cancel_slurm_jobs(const fs::path& folder, const Slurm& slurm, const std::stop_token& give_up) {
  Queue(folder, slurm).cancel(give_up);
}

}  // namespace clshrink::batch
