#include <fmt/format.h>
#include <fmt/ranges.h>

#include "oracle/base/text.h"
#include "reducer/cli/commands.h"
#include "reducer/cli/reduce_flags.h"
#include "reducer/commands/explain/own_faults.h"
#include "reducer/engine/blow_up/measure/likeness.h"
#include "reducer/engine/failure/blame.h"
#include "reducer/engine/input/parser_client.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;

std::string describe(const Extent& extent) {
  return fmt::format("{}, {} tokens", counted(extent.lines, "line"), extent.tokens);
}

void print_failure(const Result& result) {
  fmt::print("Failure:  {}\n", to_string(result.verdict.signature));
  if (result.verdict.mismatch) fmt::print("First:    {} (in the reduced kernel)\n", result.verdict.message);
  fmt::print("Target:   {}\n", describe(result.spec.target, result.facts));
  if (!result.needed_options.empty()) fmt::print("Options:  {}\n", to_string(result.needed_options));
  if (!result.needed_command.empty()) {
    const oracle::Target target = result.needed_target();
    fmt::print("Command:  {}\n", shell_quote(target.compiler->command_for_vendor(target, result.needed_options)));
  }
  for (const std::string& sentence : result.when_it_builds()) fmt::print("          {}\n", sentence);
  if (result.reproduced < result.attempts)
    fmt::print("Flaky:    it failed in {} of {} builds\n", result.reproduced, result.attempts);
  if (result.input_cost)
    fmt::print("Input:    {} {}\n", result.was_input_stopped ? "stopped at" : "takes", to_string(*result.input_cost));
  if (result.likeness && result.is_cut())
    fmt::print("Likeness: {:.2f}; that share of the {} lies in the same parts of the compiler as the input's\n",
               *result.likeness, compared_part_of(result.verdict.footprint));
  if (result.cost) {
    fmt::print("Cost:     at least {} and {}; an empty kernel takes {} and {}\n", to_string(result.cost->memory),
               to_string(result.cost->cpu_time), to_string(result.empty_cost.memory),
               to_string(result.empty_cost.cpu_time));
  }
}

void print(const Result& result, const fs::path& folder, bool was_signalled) {
  constexpr std::size_t max_lines_shown = 40;
  const fs::path kernel = folder / result.kernel_file();
  if (result.after.lines <= max_lines_shown) fmt::print("\n{}", read_file(kernel));
  fmt::print("\n");
  if (result.law) {
    fmt::print("{}\n{}\n\n", fmt::join(table_of(*result.law), "\n"), in_words(*result.law));
  }
  print_failure(result);
  fmt::print("Size:     {} -> {}\n", describe(result.before), describe(result.after));
  if (result.is_minimal)
    fmt::print("Minimal:  yes; no single change or deleted line gives a smaller kernel that still fails\n");
  if (result.was_quick && !result.is_minimal)
    fmt::print("Minimal:  not checked; run the same command without --quick to check\n");
  if (result.input_cost && !result.law)
    fmt::print("Minimal:  no; builds near a limit are slow, so the search stops once it removes little\n");
  fmt::print("Spent:    {} builds, {}\n", result.builds, to_string(result.time));
  fmt::print("Saved:    {}\n", kernel.string());
  if (result.small_launch_verdict)
    fmt::print("Launch:   it fails under your own launch; the smallest launch that fails is in {}\n",
               (folder / result_file::small_launch).string());
  if (!result.other_failures.empty()) {
    fmt::print("Found on the way: {}, in {}\n", counted(result.other_failures.size(), "other failure"),
               (folder / "other").string());
  }
  ParserClient passes;
  for (const Remark& fault : find_own_faults(read_saved_result(folder), passes, {}))
    fmt::print("\nThe compiler may not be at fault. {}.\n", fault.what);
  if (blame_for(result.spec.target, result.verdict) == Blame::unexplained)
    fmt::print("\n{}, so it may not be at fault.\n", not_shown_to_be_a_bug);
  if (result.status != Result::Status::finished)
    fmt::print("\n{} The same command goes on from here.\n",
               was_signalled ? "Stopped early, by a signal." : "Stopped early, to keep to the --budget.");
  if (!result.is_worth_a_report()) {
    fmt::print(
        "\nNothing has been cut, so a report would hold your whole kernel. `clshrink fix {}` looks for a workaround.\n",
        shell_quote({folder}));
    return;
  }
  fmt::print(
      "\nNext: `clshrink explain {0}` finds the cause and workarounds,\n      `clshrink report {0}` writes the report "
      "for the vendor.\n",
      shell_quote({folder}));
}

Result reduce_with_status(const BuildSpec& spec, const fs::path& folder, const ReduceOptions& options,
                          const StopTokens& stops) {
  StatusLine line;
  return reduce(spec, folder, options, progress_on(line, ""), stops);
}

int run(const ReduceFlags& flags, const StopTokens& stops) {
  flags.run(stops.search, [&](const BuildSpec& spec, const fs::path& folder) {
    const Result result = reduce_with_status(spec, folder, flags.options, stops);
    print(result, folder, stops.search.stop_requested());
  });
  return 0;
}

}  // namespace

Action reduce_command(CLI::App& command) {
  const auto given = std::make_shared<ReduceFlags>();
  given->declare(command);
  command.footer(R"(Examples:
  clshrink reduce kernel.cl                                   it fails on your GPU
  clshrink reduce kernel.cl --device pocl --options='-Iinclude -DN=4'
  clshrink reduce kernel.cl --ocloc skl --blow-up             the build takes minutes, or gigabytes
  clshrink reduce kernel.cl --ocloc skl --max-memory 800M     the same, with a limit of your own
  clshrink reduce kernel.cl --device nvidia --timeout 10s     the compiler hangs
  clshrink reduce kernel.cl --command 'clang -target amdgcn -O2 -S {options} {}'
  clshrink reduce kernel.cu --command 'nvcc -arch=sm_90 -c {options} {}'
  clshrink reduce kernel.cl --match 'invalid operands'                it rejects valid code
  clshrink reduce captured/blur-4f1c09b2a7de --wrong-result   it computes wrong numbers; see `capture --data`

clshrink finds out by itself how the kernel fails. Ctrl-C keeps the best kernel so far, and the same command resumes.
Code between "// clshrink: keep" and "// clshrink: end" stays.)");
  return [given](const StopTokens& stops) { return run(*given, stops); };
}

}  // namespace clshrink
