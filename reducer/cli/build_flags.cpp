#include "reducer/cli/build_flags.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sched.h>

#include "oracle/base/errors.h"
#include "reducer/capture/captured_build.h"

namespace clshrink {

namespace fs = std::filesystem;

void BuildFlags::declare(CLI::App& command) {
  command
      .add_option("--device", "A driver, by index or part of its name. Default: the first GPU, else the first device")
      ->type_name("NAME")
      ->each([this](const std::string& name) { compilers_.emplace_back(oracle::Device{name}); });
  command.add_option("--ocloc", "Intel's GPU compiler, for a device such as skl or dg2. It needs no GPU")
      ->type_name("DEVICE")
      ->each([this](const std::string& device) { compilers_.emplace_back(oracle::Ocloc{device}); });
  command.add_option("--command", "Any offline compiler. {} is the kernel's file. No shell runs it")
      ->type_name("'CC {options} {}'")
      ->each([this](const std::string& text) {
        compilers_.emplace_back(oracle::parse_command(text, fs::current_path()));
      });
  command.add_option("--test", "A C-Reduce script: it exits 0 if the file in its working directory is interesting")
      ->type_name("SCRIPT")
      ->each([this](const std::string& file) { compilers_.emplace_back(oracle::Script{absolute_path(file)}); });
  command.add_option("--options", "Build options, as for clBuildProgram")
      ->type_name("'-I.. -D..'")
      ->each([this](const std::string& text) { given_.options = given_.options + parse_typed_options(text); });
  command
      .add_option("--match", given_.target.match, "Only a log that matches is the failure, even if the build succeeds")
      ->type_name("REGEX");
  command.add_option("--max-memory", "A build that needs more has failed. Default: 75% of the free memory")
      ->type_name("800M")
      ->each([this](const std::string& text) { given_.max_memory = parse_bytes(text); });
  command.add_option("--timeout", "A build that needs more CPU time has failed. Default: 10 minutes")
      ->type_name("10s")
      ->each([this](const std::string& text) { given_.timeout = parse_seconds(text); });
  command.add_option("--worker", "Build elsewhere, such as through 'ssh gpu-box clshrink-worker'")
      ->type_name("'COMMAND'")
      ->each([this](const std::string& text) { given_.target.worker = split_words(text); });
  command.add_option("--env", "A further variable that the failure needs. It is stored, and goes into the report")
      ->type_name("NAME[=VALUE]")
      ->each([this](const std::string& text) { variables_.insert(parse_variable(text)); });
  command.add_flag("--no-sandbox", no_sandbox_, "Let the compiler use the network, and write anywhere");
  command.add_flag("--launch", launch_,
                   "For a captured build: also enqueue it as the program did. A reduced kernel can hang a GPU");
}

BuildSpec BuildFlags::spec_for(const fs::path& kernel) const {
  if (compilers_.size() > 1) throw BadInput("give only one of --device, --ocloc, --command and --test.");
  BuildSpec spec = given_;
  spec.kernel = kernel;
  if (is_captured_build(kernel)) {
    const CapturedBuild captured = read_captured_build(kernel);
    spec.kernel = captured.kernel;
    spec.options = captured.options + spec.options;
    if (compilers_.empty() || std::holds_alternative<oracle::Device>(compilers_.front())) spec.target = captured.target;
    spec.target.match = given_.target.match;
    spec.target.worker = given_.target.worker;
    if (launch_) spec.target.launch = captured.launch;
  } else if (const auto builds = captured_builds_in(kernel); !builds.empty()) {
    throw BadInput(
        fmt::format("{} holds {} captured builds. Name one, such as {}, or give them all to `clshrink batch`.",
                    kernel.string(), builds.size(), builds.front().string()));
  }
  if (launch_ && !spec.target.launch) {
    throw BadInput(
        "--launch needs a build that `clshrink capture` saved together with a launch, to know the work sizes.");
  }
  if (!compilers_.empty()) spec.target.compiler = compilers_.front();
  if (auto* script = std::get_if<oracle::Script>(&spec.target.compiler)) script->kernel_name = spec.kernel.filename();
  if (spec.kernel.has_extension()) spec.target.extension = spec.kernel.extension();
  for (const auto& [name, value] : variables_) {
    spec.target.environment[name] = value;
    spec.target.added_variables.insert(name);
  }
  spec.target.sandbox = !no_sandbox_;
  return spec;
}

std::vector<std::string> warnings_for(const BuildSpec& spec) {
  std::vector<std::string> warnings;
  if (spec.target.launch)
    warnings.emplace_back("Warning: --launch runs each kernel, and a reduced kernel can hang a GPU.");
  const bool is_command = std::holds_alternative<oracle::Command>(spec.target.compiler);
  if (is_command && !takes_options(spec.target) && !without_headers(spec.options).empty())
    warnings.emplace_back("Warning: the command has no {options}, so the compiler does not get your build options.");
  static const RE2 drivers_prefix("(?:IGC|POCL|RUSTICL|CLOVER|CL_CONFIG)_.*"),
      for_output(".*(?:CACHE|DEBUG|DUMP|Dump).*");
  static const Environment environment = own_environment();
  for (const auto& [name, value] : environment) {
    if (RE2::FullMatch(name, drivers_prefix) && !RE2::FullMatch(name, for_output) && !steers_a_driver(name) &&
        !spec.target.environment.contains(name))
      warnings.push_back(
          fmt::format("Warning: {0} is set, and will not be in the report. If it matters, add --env {0}.", name));
  }
  return warnings;
}

std::pair<std::string, std::string> parse_variable(const std::string& text) {
  std::string name, assignment;
  if (!RE2::FullMatch(text, R"((?s)([A-Za-z_]\w*)(=.*)?)", &name, &assignment))
    throw BadInput(fmt::format("--env takes NAME or NAME=VALUE, not \"{}\".", text));
  if (!assignment.empty()) return {name, assignment.substr(1)};
  if (const char* value = std::getenv(name.c_str())) return {name, value};
  throw BadInput(fmt::format("--env {0} names a variable that is not set. Set it, or write --env {0}=VALUE.", name));
}

unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace clshrink
