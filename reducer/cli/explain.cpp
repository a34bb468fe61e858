#include "reducer/commands/explain/explain.h"

#include <fmt/format.h>

#include <iostream>

#include <fmt/ranges.h>
#include "reducer/cli/build_flags.h"
#include "reducer/cli/commands.h"
#include "reducer/commands/capture/captured_build.h"
#include "reducer/commands/capture/library_search.h"
#include "reducer/commands/explain/versions.h"
#include "reducer/engine/builds/wsl.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/support/terminal/status_line.h"

namespace clshrink {
namespace {

struct ExplainFlags {
  std::string folder;
  FurtherTargets further;
  unsigned jobs = 1;
  std::optional<Seconds> budget;
};

Explanation explain_with_status(const ExplainFlags& flags, const std::stop_token& stop) {
  StatusLine line;
  ParserClient passes;
  const DeadlineStop alarm(stop, DeadlineStop::Clock::now(), flags.budget);
  return explain(
      flags.folder, flags.further, flags.jobs, passes, [&](const std::string& step) { line.show(step, true); },
      alarm.token());
}

int run(const ExplainFlags& flags, const std::stop_token& stop) {
  const std::filesystem::path folder = flags.folder;
  if (!exists(folder / result_file::summary) && is_captured_build(folder))
    return explain_captured_build(folder, flags.further.workers.empty() ? Argv() : flags.further.workers.front(),
                                  std::cout, stop);
  const Explanation explanation = explain_with_status(flags, stop);
  const Result result = read_result(folder);
  fmt::print("\nFailure on {}\n  {}\n", describe(result.spec.target, result.facts),
             to_string(result.verdict.signature));
  std::vector<Topic> topics = topics_of(explanation, Audience::user);
  if (const auto versions = read_versions(folder)) topics.push_back(*versions);
  if (result.law)
    topics.emplace_back("Cost of the reduced kernel", table_of(*result.law)).lines.push_back(in_words(*result.law));
  fmt::print("{}", to_string(topics));
  fmt::print("\nSaved in {}. `clshrink report {}` puts it in the report.\n", (folder / explanation_file).string(),
             shell_quote({folder}));
  for (const std::string& note : explanation.notes) fmt::print("{}\n", note);
  return 0;
}

}  // namespace

Action explain_command(CLI::App& command) {
  const auto given = std::make_shared<ExplainFlags>();
  FurtherTargets& further = given->further;
  command.add_option("DIR", given->folder, "The folder that `clshrink reduce` wrote, or a captured build")->required();
  declare_compilers(command, further.compilers);
  declare_icds(command, further.icds);
  command.add_option("--worker", "Also try the same target through this worker, such as on another driver version")
      ->type_name("'COMMAND'")
      ->each([&further](const std::string& text) { further.workers.push_back(parse_worker(text)); });
  declare_effort(command, given->jobs, given->budget);
  command.footer(R"(Examples:
  clshrink explain kernel.shrink
  clshrink explain kernel.shrink --ocloc tgllp --ocloc dg2
  clshrink explain kernel.shrink --icd /opt/pocl-5.0 --icd /opt/pocl-7.1
  clshrink explain kernel.shrink --worker 'ssh newer-driver clshrink-worker'

The reduced kernel is also built on every other device, and on each compiler that you name; these flags may be repeated.
Workarounds are saved as patches in DIR/workarounds; your files are not changed.)");
  return [given](const StopTokens& stops) { return run(*given, stops.search); };
}

}  // namespace clshrink
