#include <fmt/format.h>
#include <fmt/ranges.h>

#include "oracle/base/errors.h"
#include "oracle/base/text.h"
#include "reducer/cli/build_flags.h"
#include "reducer/cli/commands.h"
#include "reducer/cli/first_failure.h"
#include "reducer/commands/fix/fix_job.h"
#include "reducer/engine/failure/baseline.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/support/terminal/status_line.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;

struct FixFlags {
  std::string kernel;
  BuildFlags spec;
  bool blow_up = false;
  std::string only;
  fs::path folder;
  unsigned jobs = 1;
  std::optional<Seconds> budget;
};

FixJob job_for_kernel(const FixFlags& flags, const fs::path& folder, ParserClient& passes,
                      const std::stop_token& stop) {
  BuildSpec spec = choose_spec(flags.spec.specs_for(flags.kernel), stop);
  spec.blow_up = flags.blow_up;
  load_launch(spec, stop);
  auto runner = std::make_unique<Runner>(target_for_fixes(spec.target), flags.jobs);
  Problem problem = problem_of(spec, *runner, passes, stop);
  problem.launch_files = launches_of(flags.kernel);
  return {std::move(problem), std::move(runner), journal_for(spec.target, folder)};
}

FixJob job_for_result(const FixFlags& flags, ParserClient& passes, const std::stop_token& stop) {
  const SavedResult reduced = read_saved_result(flags.kernel, stop);
  Problem problem = problem_of(reduced, passes, stop);
  const BuildSpec given = flags.spec.given_spec(flags.kernel);
  // The user's own limits take the place of the reduction's.
  if (given.max_memory || given.timeout)
    problem.spec = {problem.spec.kernel, problem.spec.options, problem.spec.target};
  problem.spec = overlay(problem.spec, given, flags.spec.names_a_target());
  return job_for(reduced, std::move(problem), flags.jobs, stop);
}

[[noreturn]] void refuse_to_fix(const Problem& problem, const oracle::Verdict& verdict) {
  refuse_mistake(problem.spec, problem.input, verdict);
  throw NoFailure(fmt::format("{} builds on {}, in {}, so there is nothing to fix.\nIf the build is too slow or too "
                              "large, set a limit with --timeout or --max-memory.",
                              problem.spec.kernel.string(), to_string(problem.spec.target), to_string(verdict.cost)),
                  verdict);
}

void print_table(const Fixes& found) {
  const std::vector<Fix>& fixes = found.fixes;
  constexpr const char* row = "{:>2}  {:<17} {:<{}}{:<17} {:<9} {}\n";
  const int time_width =
      std::ranges::any_of(fixes, [](const Fix& fix) { return fix.output.time.has_value(); }) ? 20 : 1;
  fmt::print("\n");
  fmt::print(row, "", "Output", time_width > 1 ? "Run time on PoCL" : "", time_width, "Build", "Patch", "Fix");
  for (const Fix& fix : fixes) {
    fmt::print(row, &fix - fixes.data() + 1, to_string(fix.output.outcome), run_time_in_words(fix.output), time_width,
               found.is_judged_by_script ? "" : to_string(fix.cost),
               fix.has_patch() ? counted(fix.patch.lines, "line") : "",
               printable(fix.change.what + (fix.change.where.empty() ? "" : ": " + fix.change.where)));
  }
  std::map<std::string, std::vector<std::size_t>> ranks_by_detail;
  for (const Fix& fix : fixes) ranks_by_detail[fix.output.detail].push_back(&fix - fixes.data() + 1);
  fmt::print("\n");
  for (const Fix& fix : fixes) {
    if (const auto ranks = ranks_by_detail.extract(fix.output.detail))
      fmt::print("{}: {}\n", fmt::join(ranks.mapped(), ", "), printable(fix.output.detail));
  }
  if (found.original_registers) fmt::print("\nThe original needs {}.", to_string(*found.original_registers));
  if (std::ranges::any_of(fixes, [](const Fix& fix) { return fix.registers.has_value(); })) fmt::print("\n");
  for (const Fix& fix : fixes)
    if (fix.registers) fmt::print("{} needs {}.\n", &fix - fixes.data() + 1, to_string(*fix.registers));
}

void print(const Problem& problem, const Fixes& found, const fs::path& folder) {
  fmt::print("\nFailure on {}\n  {}, {} {}\n", describe(problem.spec.target, problem.facts),
             to_string(found.original.signature), found.original.over_limit ? "stopped at" : "after",
             to_string(found.original.cost));
  if (problem.spec.blow_up)
    fmt::print("  A fix had to build within {} and {}.\n", to_string(found.limits.memory),
               to_string(found.limits.time));
  if (!found.fixes.empty()) print_table(found);
  if (!found.fixes.empty() && found.is_judged_by_script) fmt::print("{}\n", script_caveat);
  if (std::ranges::none_of(found.fixes, &Fix::is_usable)) fmt::print("\nNo fix was found.\n");
  for (const std::string& line : found.misses_in_words()) fmt::print("{}\n", line);
  if (!found.advice.empty()) fmt::print("\nWhat the host program can do:\n");
  for (const auto& [what, where] : found.advice) fmt::print("  {}: {}.\n", what, printable(where));
  if (const Fix* best = found.best_source_fix()) {
    fmt::print("\nThe files with the best source fix, {}, are in {}. To patch your own files:\n  {}\n",
               best->change.what, (folder / "best").string(), best->patch.how(folder / (best->name + ".patch")));
    if (!best->guard.empty()) {
      fmt::print("Or apply the fix under #ifdef {}, so that other compilers see the old code:\n  {}\n", best->guard,
                 best->guarded_patch.how(folder / (best->name + "-guarded.patch")));
    }
  }
  if (!found.is_complete)
    fmt::print("\nStopped early, so some fixes were not tried. Run the same command again to resume.\n");
  fmt::print("\nSaved in {}, after {}.\n", (folder / fixes_file).string(), counted(found.builds, "build"));
}

Fixes find_with_status(FixJob& job, const fs::path& folder, ParserClient& passes, const std::stop_token& stop) {
  StatusLine line;
  return find_and_save(
      job, folder, [&](const std::string& step) { line.show(step, false); },
      [&](const std::string& note) { line.note(note); }, passes, stop);
}

int run(const FixFlags& flags, const StopTokens& stops) try {
  const DeadlineStop alarm(stops.search, DeadlineStop::Clock::now(), flags.budget);
  const fs::path folder = !flags.folder.empty()            ? flags.folder
                          : is_result_folder(flags.kernel) ? fs::path(flags.kernel) / "fix"
                                                           : default_folder(flags.kernel, ".fix");
  refuse_input_within(flags.kernel, folder);
  ParserClient passes;
  FixJob job = while_showing("reading", [&] {
    return is_result_folder(flags.kernel) ? job_for_result(flags, passes, alarm.token())
                                          : job_for_kernel(flags, folder, passes, alarm.token());
  });
  job.problem.only = flags.only;
  job.budget = flags.budget;
  const Fixes found = find_with_status(job, folder, passes, alarm.token());
  if (!found.original_fails) refuse_to_fix(job.problem, found.original);
  print(job.problem, found, folder);
  return std::ranges::any_of(found.fixes, &Fix::is_usable) ? 0 : 1;
} catch (const Interrupted&) {
  if (stops.search.stop_requested()) throw;
  throw NoFailure(
      "the budget ended before the original had failed. Give a larger --budget, or a --timeout well below it.", {});
}

}  // namespace

Action fix_command(CLI::App& command) {
  const auto given = std::make_shared<FixFlags>();
  command
      .add_option("KERNEL", given->kernel,
                  "An OpenCL C file, a captured build, a .sim file or a result folder. It is never changed")
      ->required();
  given->spec.declare(command);
  command.add_flag("--blow-up", given->blow_up, "The build is too slow or too large. A fix must halve its cost")
      ->excludes("--max-memory", "--timeout", "--match", "--wrong-result");
  command.add_option("--only", given->only, "Try only this rewrite, such as single-exit or noinline")
      ->type_name("NAME");
  command.add_option("-o,--output", given->folder, "The folder for the fixes. Default: KERNEL's name with .fix")
      ->type_name("DIR");
  declare_effort(command, given->jobs, given->budget);
  command.footer(R"(Examples:
  clshrink fix kernel.cl --device nvidia                 the compiler crashes
  clshrink fix kernel.cl --ocloc skl --timeout 15s       it should build within 15 s
  clshrink fix captured/blur-4f1c09b2a7de                outputs are compared on the captured data
  clshrink fix kernel.shrink                             the reduction says where to try first

Outputs are compared on Oclgrind and on PoCL. Nothing runs on a GPU, unless you add --launch or --wrong-result.
The exit status is 0 with a fix, and 1 with none.)");
  return [given](const StopTokens& stops) { return run(*given, stops); };
}

}  // namespace clshrink
