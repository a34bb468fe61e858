#include <fmt/format.h>

#include <algorithm>

#include "oracle/base/errors.h"
#include "oracle/client/process.h"
#include "reducer/cli/build_flags.h"
#include "reducer/cli/commands.h"
#include "reducer/commands/batch/inputs/gather.h"
#include "reducer/commands/batch/output/progress.h"
#include "reducer/commands/batch/record.h"
#include "reducer/commands/batch/run/folder.h"
#include "reducer/commands/batch/run/runners.h"
#include "reducer/commands/batch/run/schedule.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;
using batch::Batch;
using batch::Clock;

struct BatchFlags {
  std::vector<std::string> paths;
  BuildFlags spec;
  fs::path folder;
  std::optional<fs::path> baseline;
  std::optional<unsigned> jobs;
  std::optional<batch::Time> deadline;
  bool uses_slurm = false, is_task = false;
  batch::Slurm slurm;

  void end_by(batch::Time time) { deadline = std::min(time, deadline.value_or(time)); }
};

batch::Resources resources_for(const BatchFlags& flags) {
  // How many tasks a cluster will run at once is not known, so time is shared as if it ran one.
  if (flags.uses_slurm) return {.deadline = flags.deadline};
  return {flags.jobs.value_or(usable_cores()), oracle::free_memory() * 0.75, flags.deadline};
}

void warn_of_risks(const Batch& batch) {
  std::set<std::string> warnings;
  // warnings_for() may query the driver, so it is called once for each set of entries that would get the same warnings.
  std::set<std::pair<std::string, bool>> asked;
  for (const batch::Entry& entry : batch.entries) {
    const batch::BuildSettings& settings = *entry.settings;
    if (asked.emplace(settings.target, without_headers(settings.spec.options).empty()).second)
      std::ranges::move(warnings_for(settings.spec), std::inserter(warnings, warnings.end()));
  }
  for (const std::string& warning : warnings) fmt::print(stderr, "{}\n", warning);
  const oracle::Target& target = batch.entries.front().settings->spec.target;
  if (!target.worker.empty()) return;
  for (const std::string& protection : oracle::missing_protections(target))
    fmt::print(stderr, "Warning: {}\n", protection);
}

// Under Slurm only a node can tell which compiler it has, so there each witness is checked by a task.
void recheck_compilers(Batch& batch, const BatchFlags& flags, const StopTokens& stops) {
  const Batch asked = batch::witnesses_of(batch);
  Batch answered = flags.uses_slurm ? asked : batch::ask_witnesses(asked, stops.search);
  if (flags.uses_slurm) {
    batch::Schedule schedule(answered, resources_for(flags));
    run_on_slurm(answered, schedule, flags.slurm, [] {}, stops);
  }
  batch::forget_replaced_compilers(batch, asked, answered);
  std::set<std::string> outages;
  for (const batch::Record& record : answered.records)
    if (!record.outage.empty() && outages.insert(record.outage).second)
      fmt::print(stderr, "Warning: a target does not answer, so its verdicts are those of an earlier run: {}\n",
                 record.outage);
}

std::string work_through(Batch& batch, batch::Schedule& schedule, const BatchFlags& flags, const StopTokens& stops) {
  batch::Slurm slurm = flags.slurm;
  slurm.max_tasks = flags.jobs.value_or(slurm.max_tasks);
  batch::ProgressReporter reporter(batch, schedule, flags.uses_slurm ? slurm.max_tasks : schedule.resources().slots);
  const auto tick = [&] { reporter.tick(); };
  try {
    flags.uses_slurm ? run_on_slurm(batch, schedule, slurm, tick, stops) : run_locally(batch, schedule, tick, stops);
  } catch (const UnusableTarget&) {
    reporter.close();
    throw;
  }
  return reporter.close();
}

bool is_green(const Batch& batch) {
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry) {
    const batch::Record& record = batch.records[entry];
    if (record.lacks_check() || change_of(batch.entries[entry], record) == batch::Change::is_new) return false;
  }
  return true;
}

int run(const BatchFlags& flags, const StopTokens& stops) {
  if (flags.is_task) {
    batch::run_task(flags.paths.front(), stops.search);
    return 0;
  }
  if (flags.folder.empty()) throw BadInput("a batch needs a folder for its results. Name one with -o.");
  if (!flags.uses_slurm && !flags.slurm.sbatch_arguments.empty()) throw BadInput("--sbatch needs --slurm.");

  const auto specs_for = [&](const fs::path& kernel) { return flags.spec.specs_on_each_driver(kernel); };
  Batch batch =
      batch::gather(flags.paths, {specs_for, flags.spec.names_a_target(), flags.spec.drivers()}, flags.folder);
  if (flags.baseline) batch::attach_baseline(batch, *flags.baseline);
  const auto lock = batch::hold_folder(batch.folder);
  if (flags.uses_slurm) batch::cancel_slurm_jobs(batch.folder, flags.slurm, stops.search);
  batch::resume(batch);
  batch::forget_stale_texts(batch, stops.search);
  recheck_compilers(batch, flags, stops);
  if (!flags.uses_slurm) warn_of_risks(batch);
  const fs::path page = flags.folder / batch::batch_file::page;
  fmt::print(stderr, "{} is updated as the batch runs.\n", page.string());

  batch::Schedule schedule(batch, resources_for(flags));
  const std::string text = work_through(batch, schedule, flags, stops);
  batch::close_folder(batch, schedule.is_done());
  const auto has_verdict = [](const batch::Record& record) { return record.state != batch::Record::State::unchecked; };
  if (schedule.has_unusable_target() && std::ranges::none_of(batch.records, has_verdict))
    throw UnusableTarget(schedule.outages().front());

  fmt::print("\n{}", text);
  if (!schedule.is_done()) fmt::print("Stopped early. Run the same command again to resume.\n");
  fmt::print("Open {}\n", page.string());
  return batch.has_baseline && !is_green(batch) ? 1 : 0;
}

}  // namespace

Action batch_command(CLI::App& command) {
  const auto given = std::make_shared<BatchFlags>();
  command
      .add_option("PATH", given->paths,
                  "Kernels, folders of them, captures, a manifest (.json), or an earlier batch to recheck")
      ->required()
      ->take_all();
  given->spec.declare(command);
  command.add_option("-o,--output", given->folder, "The batch's folder, with index.html and summary.json")
      ->type_name("DIR");
  command.add_option("--baseline", "Say what is new since this earlier batch, or is not in this known-failures.json")
      ->type_name("DIR|FILE")
      ->each([given](const std::string& path) { given->baseline = path; });
  command
      .add_option("-j,--jobs", given->jobs,
                  "Kernels to work on in parallel. Default: one for each core. With --slurm, the most tasks in a job "
                  "array; default 100")
      ->type_name("N")
      ->check(job_count);
  command.add_option("--until", "Stop at this time of day")->type_name("07:00")->each([given](const std::string& text) {
    given->end_by(batch::next_time_of_day(text, Clock::now()));
  });
  command.add_option("--budget", "Stop after this long")->type_name("8h")->each([given](const std::string& text) {
    given->end_by(Clock::now() + parse_seconds(text));
  });
  command.add_flag("--slurm", given->uses_slurm, "Do the work in Slurm job arrays, on a shared file system");
  command.add_option("--sbatch", "Your own arguments for sbatch")
      ->type_name("'-p gpu --gpus=1'")
      ->each([given](const std::string& text) {
        for (std::string& word : split_words(text)) given->slurm.sbatch_arguments.push_back(std::move(word));
      });
  command.add_flag("--task", given->is_task,
                   "Used by the job scripts of --slurm: PATH is a file that lists one task's work");
  command.footer(R"(Examples:
  clshrink batch fuzzed/ --device nvidia --until 07:00 -o night
  clshrink batch manifest.json --budget 8h -o night           kernels by targets by options
  clshrink batch manifest.json --baseline monday -o tuesday   what is new, fixed or changed?
  clshrink batch src/ --icd pocl-5 --icd pocl-7 -o versions   in which version did a failure come, or go?
  clshrink batch captured/ -o night                           what `clshrink capture` saved
  clshrink batch captured/ --wrong-result -o wrong            which of a program's kernels compute wrong numbers?
  clshrink batch night -o after-update                        which findings has a new driver fixed?
  clshrink batch fuzzed/ --slurm --sbatch='-p gpu --gpus=1' -o night

A manifest, of which every combination is built:
  {"format": 1, "kernels": [{"kernel": ["a.cl", "filters/"], "device": ["intel", "pocl"], "ocloc": "skl",
                             "options": "-Iinclude", "defines": {"TILE": [8, 16]}}]}

The same command resumes, and picks up new and changed files. The exit status is 0 if the batch ran.
With --baseline, it is 1 if anything is new, or was not checked.)");
  return [given](const StopTokens& stops) { return run(*given, stops); };
}

}  // namespace clshrink
