#include <fmt/ranges.h>
#include <unistd.h>

#include <span>

#include "oracle/base/errors.h"
#include "oracle/base/text.h"
#include "reducer/cli/build_flags.h"
#include "reducer/cli/commands.h"
#include "reducer/commands/capture/captured_build.h"
#include "reducer/commands/capture/run_program.h"
#include "reducer/engine/builds/wsl.h"
#include "reducer/engine/input/launch_file.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_listed = 20;

struct CaptureFlags {
  CaptureJob job{.data = WantedData{.max_bytes = {max_launch_bytes}}};
  bool wants_data = false;
};

void prepare(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error = {errno, std::generic_category()};
  if (error) {
    throw BadInput(fmt::format("cannot write in {}: {}. Give -o another folder.", folder.string(), error.message()));
  }
  if (const size_t earlier = captured_builds_in(folder).size(); earlier > 0) {
    fmt::print(stderr, "Adding to the {} in {}. Earlier failures stay listed.\n", counted(earlier, "build"),
               folder.string());
  }
}

std::string next_step(const fs::path& folder, const CapturedBuild& build) {
  const auto command = [&](const char* name) { return shell_quote({"clshrink", name, folder}); };
  if (has_source_error(build)) return command("check") + "   # a mistake in the source: this shows the whole log";
  if (build.is_launch_mistake) return "This is a mistake in the program, not in the compiler.";
  if (build.failed_at_launch && !build.status && !launch_files_in(folder).empty())
    return command("reduce") + " --wrong-result";
  if (build.failed_at_launch) return command("reduce") + " --launch   # runs reduced kernels, which can hang a GPU";
  return command(build.failed_at_context ? "explain" : "reduce");
}

int list_failures(const CaptureJob& job) {
  const fs::path& capture_folder = job.folder;
  const std::vector<fs::path> folders = captured_builds_in(capture_folder);
  if (folders.empty()) {
    fmt::print(
        "No build from source was seen. Only OpenCL is captured, not CUDA or HIP. If the program keeps compiled "
        "kernels, clear its cache.\n{}\n",
        job.worker.empty() ? "The program must reach OpenCL through a loader that has layers, such as ocl-icd 2.3."
                           : "The program must load OpenCL.dll by that name alone, or else a loader that has layers.");
    return 1;
  }
  size_t failures = 0;
  std::string list;
  for (const fs::path& folder : folders) {
    const CapturedBuild build = read_captured_build(folder);
    if (build.failed && ++failures <= max_listed) {
      list += fmt::format("\n{}: {}\n  {}\n", folder.filename().string(), build.failure, next_step(folder, build));
    }
  }
  fmt::print("Captured {} in {}; {} failed.\n{}", counted(folders.size(), "build"), capture_folder.string(),
             failures == 0 ? "none" : std::to_string(failures), list);
  if (failures > max_listed) fmt::print("\n... and {} more.\n", failures - max_listed);
  if (failures > 1) {
    fmt::print("\nTo group the failures by kind, and reduce each kind:\n  {}\n",
               shell_quote({"clshrink", "batch", capture_folder, "-o", "failures"}));
  }
  return 0;
}

void print_list(std::string_view heading, const Argv& lines) {
  if (lines.empty()) return;
  fmt::print("\n{}\n  {}\n", heading, fmt::join(std::span(lines).first(std::min(lines.size(), max_listed)), "\n  "));
  if (lines.size() > max_listed) fmt::print("  ... and {} more.\n", lines.size() - max_listed);
}

void list_launches(const CaptureJob& job, const std::vector<SavedLaunches>& builds) {
  Argv commands, refusals, earlier;
  for (const SavedLaunches& saved : builds) {
    const std::string name = saved.build.filename();
    if (!saved.replayable.empty())
      commands.push_back(fmt::format("{}   # {}", shell_quote({"clshrink", "check", saved.build, "--wrong-result"}),
                                     fmt::join(saved.replayable, ", ")));
    for (const std::string& refusal : saved.refusals) refusals.push_back(fmt::format("{}: {}", name, refusal));
    if (!saved.earlier.empty()) earlier.push_back(fmt::format("{}: {}", name, fmt::join(saved.earlier, ", ")));
  }
  if (commands.size() > max_listed)
    commands = {shell_quote({"clshrink", "batch", job.folder, "--wrong-result", "-o", "wrong"})};
  print_list("Launches were saved with their data. To see whether the results are right:", commands);
  print_list("The results of these launches cannot be checked:", refusals);

  const auto& [kernel, number, max_bytes] = *job.data;
  if (commands.empty() && refusals.empty()) {
    fmt::print("\nNo launch was saved: no kernel{} that was built from source was launched{}.{}\n",
               kernel.empty() ? "" : " named " + kernel, number > 1 ? fmt::format(" {} times", number) : "",
               kernel.empty() && number == 1 ? "" : " Check --kernel and --launch-number.");
  } else if (number > 1 && kernel.empty()) {
    fmt::print("\nNo other kernel was launched {} times, which --launch-number requires.\n", number);
  }
  print_list("These kernels still have their launch from an earlier run, which `check` will use:", earlier);
}

int run(const CaptureFlags& flags, const StopTokens& stops) {
  CaptureJob job = flags.job;
  if (job.data->max_bytes.count > max_launch_bytes)
    throw BadInput(fmt::format("--max-data can be at most {}. Run the program on a smaller problem.",
                               to_string(Bytes{max_launch_bytes})));
  prepare(job.folder);
  const LaunchTimes before = launch_times_in(job.folder);
  if (!flags.wants_data) job.data.reset();
  if (job.worker.empty() && is_in_wsl() && is_windows_program(job.command.front())) job.worker = windows_worker();
  run_captured(job, stops);
  if (list_failures(job) != 0) return 1;
  if (job.data) list_launches(job, saved_launches_in(job.folder, before, stops.at_once));
  return 0;
}

}  // namespace

Action capture_command(CLI::App& command) {
  const auto given = std::make_shared<CaptureFlags>();
  command.add_option("PROGRAM", given->job.command, "The program and its arguments, after --")->required()->take_all();
  command.add_option("-o,--output", given->job.folder, "Where each build gets a folder. Default: captured")
      ->type_name("DIR");
  command
      .add_option("--env", "An extra environment variable that a failure needs. It is stored, and goes into reports")
      ->type_name("NAME[=VALUE]")
      ->each([given](const std::string& text) { given->job.variables.insert(parse_variable(text)); });
  command
      .add_option("--worker", "The Windows worker, for a Windows program. Inside WSL, a program named *.exe needs none")
      ->type_name("'COMMAND'")
      ->each([given](const std::string& text) { given->job.worker = parse_worker(text); });
  auto* data = command.add_flag("--data", given->wants_data,
                                "Also save a launch of each kernel with its buffers, for --wrong-result and fix");
  command.add_option("--kernel", given->job.data->kernel, "Save a launch of this kernel only")
      ->type_name("NAME")
      ->needs(data);
  command.add_option("--launch-number", given->job.data->launch_number, "Save each kernel's Nth launch. Default: 1")
      ->type_name("N")
      ->check(CLI::PositiveNumber.description(""))
      ->needs(data);
  command.add_option("--max-data", "The most data to save for one launch. Default: 250M, which is also the limit")
      ->type_name("SIZE")
      ->needs(data)
      ->each([given](const std::string& text) { given->job.data->max_bytes = parse_bytes(text); });
  command.footer(R"(Examples:
  clshrink capture -o captured -- python3 tuner.py --size 512
  clshrink reduce captured/gemm-4f1c09b2a7de
  clshrink capture --data --kernel blur -- ./viewer photo.png     it computes wrong numbers
  clshrink capture -- 'C:\Tools\tuner.exe'                       inside WSL

The program runs unchanged. If a build hangs, press Ctrl-C.
The exit status is 0 if any build was captured, however the program ended, and 1 if none was.)");
  return [given](const StopTokens& stops) { return run(*given, stops); };
}

}  // namespace clshrink
