// The two ways to work through a schedule. Both return when it is done, at its deadline, or after a stop.
#pragma once

#include "reducer/commands/batch/run/schedule.h"
#include "reducer/commands/reduce/reduce.h"

namespace clshrink::batch {

// Called every second or so, on the caller's thread.
using Tick = std::function<void()>;

void run_locally(Batch& batch, Schedule& schedule, const Tick& tick, const StopTokens& stops);

struct Slurm {
  Argv sbatch_arguments;
  unsigned max_tasks = 100;  // in one job array
};

void run_on_slurm(Batch& batch, Schedule& schedule, const Slurm& slurm, const Tick& tick, const StopTokens& stops);

// Ends the tasks that a killed run has left behind, and waits until they have gone.
void cancel_slurm_jobs(const std::filesystem::path& folder, const Slurm& slurm, const std::stop_token& give_up);

// One task of a Slurm job array. Users' names and options travel in this file alone, and never in a script.
void write_task(const std::filesystem::path& file, const Batch& batch, const std::vector<WorkItem>& turns,
                const std::filesystem::path& records, std::optional<Time> deadline);

// It adds to `records` as it goes, and a task that is requeued goes on from there.
void run_task(const std::filesystem::path& file, const std::stop_token& stop);

}  // namespace clshrink::batch
