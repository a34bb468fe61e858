#include "reducer/cli/build_flags.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sched.h>

#include <charconv>

#include "oracle/base/errors.h"
#include "reducer/capture/captured_build.h"

namespace clshrink {

namespace fs = std::filesystem;

void BuildFlags::declare(Flags& flags) {
  flags.option("--device", "NAME",
               "A driver, by index or part of its name. Default: the first GPU, else the first device",
               [this](const std::string& name) { compilers_.emplace_back(oracle::Device{name}); });
  flags.option("--ocloc", "DEVICE", "Intel's GPU compiler, for a device such as skl or dg2. It needs no GPU",
               [this](const std::string& device) { compilers_.emplace_back(oracle::Ocloc{device}); });
  flags.option(
      "--command", "'CC {options} {}'", "Any offline compiler. {} is the kernel's file. No shell runs it",
      [this](const std::string& text) { compilers_.emplace_back(oracle::parse_command(text, fs::current_path())); });
  flags.option("--test", "SCRIPT", "A C-Reduce script: it exits 0 if the file in its working directory is interesting",
               [this](const std::string& file) { compilers_.emplace_back(oracle::Script{absolute_path(file)}); });
  flags.option("--options", "'-I.. -D..'", "Build options, as for clBuildProgram",
               [this](const std::string& text) { given_.options = given_.options + parse_typed_options(text); });
  flags.option("--match", "REGEX", "Only a log that matches is the failure, even if the build succeeds",
               [this](const std::string& pattern) { given_.target.match = pattern; });
  flags.option("--max-memory", "800M", "A build that needs more has failed. Default: 75% of the free memory",
               [this](const std::string& text) { given_.max_memory = parse_bytes(text); });
  flags.option("--timeout", "10s", "A build that needs more CPU time has failed. Default: 10 minutes",
               [this](const std::string& text) { given_.timeout = parse_seconds(text); });
  flags.option("--worker", "'COMMAND'", "Build elsewhere, such as through 'ssh gpu-box clshrink-worker'",
               [this](const std::string& text) { given_.target.worker = split_words(text); });
  flags.option("--env", "NAME[=VALUE]",
               "A further variable that the failure needs. It is stored, and goes into the report",
               [this](const std::string& text) { variables_.insert(parse_variable(text)); });
  flags.flag("--no-sandbox", "Let the compiler use the network, and write anywhere", no_sandbox_);
  flags.flag("--launch", "For a captured build: also enqueue it as the program did. A reduced kernel can hang a GPU",
             launch_);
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

unsigned parse_jobs(const std::string& text) {
  constexpr unsigned max_jobs = 1024;
  unsigned jobs = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), jobs);
  if (error != std::errc() || end != text.data() + text.size() || jobs == 0 || jobs > max_jobs) {
    throw BadInput(fmt::format("-j takes a number from 1 to {}, not \"{}\".", max_jobs, text));
  }
  return jobs;
}

}  // namespace clshrink
