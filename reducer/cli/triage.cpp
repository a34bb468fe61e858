#include "reducer/commands/triage/triage.h"

#include <fmt/format.h>

#include "reducer/cli/commands.h"
#include "reducer/cli/reduce_flags.h"
#include "reducer/commands/triage/conclusion.h"

namespace clshrink {
namespace {

struct TriageFlags {
  ReduceFlags reduce;
  bool anonymise = false;
};

Triaged triage_with_status(const BuildSpec& spec, const std::filesystem::path& folder, const TriageFlags& flags,
                           const StopTokens& stops) {
  StatusLine line;
  std::string prefix;
  const auto announce = [&](std::size_t step) {
    prefix = fmt::format("step {} of {}: ", step + 1, triage_steps.size());
    line.note(fmt::format("\nStep {} of {}: {}", step + 1, triage_steps.size(), triage_steps.at(step)));
  };
  return triage(spec, folder, {flags.reduce.options, flags.anonymise}, progress_on(line, prefix), announce, stops);
}

int run(const TriageFlags& flags, const StopTokens& stops) {
  flags.reduce.run(stops.search, [&](const BuildSpec& spec, const std::filesystem::path& folder) {
    const Triaged triaged = triage_with_status(spec, folder, flags, stops);
    fmt::print("{}", to_string(conclusion_of(triaged)));
    if (triaged.has_page) fmt::print("\nOpen {} for all of this, with your source.\n", (folder / triage_page).string());
    std::fflush(stdout);
    if (triaged.error) std::rethrow_exception(triaged.error);
  });
  return 0;
}

}  // namespace

Action triage_command(CLI::App& command) {
  const auto given = std::make_shared<TriageFlags>();
  given->reduce.declare(command);
  command.get_option("--budget")
      ->description("The time for the whole job; each step gets at least 10 s. Default: 10m")
      ->type_name("TIME");
  command.get_option("--blow-up")
      ->description("The build costs too much for you, though healthy files of its size may cost as much");
  command.add_flag("--anonymise,--anonymize", given->anonymise, "Take your names, strings and paths out of the report");
  command.footer(R"(Examples:
  clshrink triage kernel.cl                                   it fails on your GPU
  clshrink triage kernel.cl --device nvidia --options='-Iinclude -DN=4'
  clshrink triage kernel.cl --ocloc skl --anonymise           on Intel's GPU compiler; the code is private
  clshrink triage -- nvcc -O3 -arch=sm_90 -c k.cu -o k.o      CUDA or HIP, with a line from your build log
  clshrink triage kernel.cu --compile-commands build/         the same, with its command from CMake
  clshrink triage kernel.cl --command 'clang -target amdgcn -O2 -S {options} {}' --budget 30m

The first build shows whether the trouble is a crash, an error, or too much time or memory. Your files are never changed,
and nothing is sent. Ctrl-C keeps what has been found, and the same command resumes.
The exit status is 0 if there was a failure to look into, and 1 if the kernel builds.)");
  return [given](const StopTokens& stops) { return run(*given, stops); };
}

}  // namespace clshrink
