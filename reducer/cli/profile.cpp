#include <fmt/format.h>

#include <memory>

#include "reducer/cli/build_flags.h"
#include "reducer/cli/commands.h"
#include "reducer/cli/first_failure.h"
#include "reducer/commands/profile/files.h"
#include "reducer/commands/profile/words.h"
#include "reducer/engine/blow_up/culprit/find_culprits.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/support/storage/files.h"
#include "reducer/support/terminal/status_line.h"

namespace clshrink {
namespace {

struct ProfileFlags {
  std::string kernel;
  BuildFlags spec;
  std::filesystem::path folder;
  unsigned jobs = 1;
  std::optional<Seconds> budget = Seconds(120);
};

CostProfile profile_with_status(const Problem& problem, Runner& runner, ParserClient& passes, Seconds budget,
                                const std::stop_token& stop) {
  StatusLine line;
  return find_culprits(problem,
                       {.watch = problem.spec.limits(limits_for_first_look(problem.default_limits, budget)),
                        .on_step = [&](const std::string& step) { line.show(step, false); }},
                       runner, passes, stop);
}

void refuse_other_failure(const Problem& problem, const oracle::Verdict& verdict) {
  if (verdict.outcome == oracle::Outcome::builds || verdict.outcome == oracle::Outcome::time ||
      verdict.outcome == oracle::Outcome::memory)
    return;
  if (!is_reducible(verdict.outcome)) refuse_mistake(problem.spec, problem.input, verdict);
  throw NoFailure(fmt::format("{} fails on {}, and not for its cost: {}\n`clshrink triage` looks into such a failure.",
                              problem.spec.kernel.string(), to_string(problem.spec.target), verdict.message),
                  verdict);
}

int run(const ProfileFlags& flags, const StopTokens& stops) {
  const DeadlineStop alarm(stops.search, DeadlineStop::Clock::now(), flags.budget);
  const std::filesystem::path folder = flags.folder.empty() ? default_folder(flags.kernel, ".profile") : flags.folder;
  refuse_input_within(flags.kernel, folder);
  const BuildSpec spec = choose_spec(flags.spec.specs_for(flags.kernel), alarm.token());
  ParserClient passes;
  Runner runner(spec.target, flags.jobs);
  const Problem problem = while_showing("reading", [&] { return problem_of(spec, runner, passes, alarm.token()); });
  const auto lock = hold_folder(folder, "the folder of a profile", ".clshrink-profile-lock");
  runner.keep_journal(journal_for(spec.target, folder), "profile", alarm.token());

  const CostProfile found = profile_with_status(problem, runner, passes, *flags.budget, alarm.token());
  refuse_other_failure(problem, found.input);
  const ProfileWords words(found, problem);
  fmt::print("{}\n", printable(words.cost()));
  if (found.is_costly) {
    if (!words.stages().empty()) fmt::print("{}\n", printable(words.stages()));
    fmt::print("{}", to_string({{"What is wrong", words.cause()}}));
  } else {
    fmt::print("That is too little to look for a culprit. If it is too much for you, set --timeout or --max-memory.\n");
  }
  if (!found.is_complete) fmt::print("\nStopped early. The same command goes on from here.\n");
  for (const std::string& note : replace_own_files(folder, "profile", profile_files(found, problem)))
    fmt::print("{}\n", note);
  fmt::print("\nOpen {} for a flame graph, and each line's share of the code.\n", (folder / profile_page).string());
  if (found.is_costly)
    fmt::print("`clshrink fix --blow-up` writes a patch, and `clshrink triage` also the report for the vendor.\n");
  return found.is_costly ? 0 : 1;
}

}  // namespace

Action profile_command(CLI::App& command) {
  const auto given = std::make_shared<ProfileFlags>();
  command
      .add_option("KERNEL", given->kernel, "An OpenCL C, CUDA or HIP file, or a captured build. It is never changed")
      ->required();
  given->spec.declare(command);
  // Only the cost of the build counts here.
  for (const char* flag :
       {"--kernel", "--reference", "--reference-options", "--tolerance", "--wrong-result", "--launch", "--match"})
    command.remove_option(command.get_option(flag));
  command.add_option("-o,--output", given->folder, "The folder for the profile. Default: KERNEL's name with .profile")
      ->type_name("DIR");
  declare_effort(command, given->jobs, given->budget);
  command.get_option("--budget")->description("Stop after this long. Default: 2m")->type_name("TIME");
  command.footer(R"(Examples:
  clshrink profile kernel.cl --ocloc skl
  clshrink profile kernel.cu --command 'nvcc -arch=sm_90 -c {options} {}'
  clshrink profile kernel.cu --compile-commands build/
The exit status is 0 if the build is slow or large, and 1 if it is not.)");
  return [given](const StopTokens& stops) { return run(*given, stops); };
}

}  // namespace clshrink
