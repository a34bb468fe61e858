#include "reducer/cli/build_flags.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sched.h>

#include <boost/algorithm/string/predicate.hpp>

#include "oracle/base/errors.h"
#include "oracle/compilers/command_options.h"
#include "reducer/commands/capture/captured_build.h"
#include "reducer/engine/builds/icd.h"
#include "reducer/engine/builds/language_probe.h"
#include "reducer/engine/builds/runner.h"
#include "reducer/engine/builds/wsl.h"
#include "reducer/engine/input/launch_file.h"

namespace clshrink {

namespace fs = std::filesystem;

namespace {

bool is_gpu(const oracle::Target& target) try {
  return Runner(target).facts({})["type"] == "GPU";
} catch (const UnusableTarget&) {
  return false;
}

const passes::Language& language_called(const std::string& name) {
  if (boost::iequals(name, "opencl")) return passes::opencl();
  if (boost::iequals(name, "cuda")) return passes::cuda();
  if (boost::iequals(name, "hip")) return passes::hip();
  throw BadInput(fmt::format("--language takes opencl, cuda or hip, and not \"{}\".", name));
}

// A file of C or C++ for a command that does not say what it makes of it.
bool may_be_wrapped(const BuildSpec& spec) {
  const std::string& extension = spec.target.extension;
  return !spec.target.compiler->users_words().empty() && oracle::is_source_file(extension) &&
         std::ranges::count(language_of(spec.target).extensions, extension) == 0;
}

}  // namespace

void declare_compilers(CLI::App& command, std::vector<oracle::AnyCompiler>& named) {
  for (const oracle::CompilerKind& kind : oracle::compiler_kinds()) {
    command.add_option(fmt::format("--{}", kind.name))
        ->description(kind.help)
        ->type_name(kind.value_name)
        ->each([&](const std::string& value) { named.push_back(kind.parse(value, fs::current_path())); });
  }
}

void declare_icds(CLI::App& command, std::vector<fs::path>& named) {
  command.add_option("--icd", "A driver that is not installed system-wide: its prefix, .icd file or library")
      ->type_name("PATH")
      ->each([&](const std::string& path) { named.emplace_back(path); });
}

void BuildFlags::declare_line(CLI::App& command, CLI::Option& kernel) {
  kernel.description(kernel.get_description() + ". Or, after --, the compiler's line from a build log");
  command.add_option(build_line_flag)->group("")->trigger_on_parse()->each([this, &kernel](const std::string& text) {
    if (kernel.count() > 0) throw BadInput("the command after -- names the source, so give no other kernel.");
    line_ = read_build_line(text, fs::current_path());
    kernel.add_result(line_->source.string());
  });
}

void BuildFlags::declare(CLI::App& command) {
  if (CLI::Option* kernel = command.get_option_no_throw("KERNEL")) declare_line(command, *kernel);
  declare_compilers(command, compilers_);
  command.add_option("--compile-commands", database_file_, "Take the kernel's commands from a compile_commands.json")
      ->type_name("FILE");
  command.add_option("--language", "The kernel's language, where neither its compiler nor its extension tells")
      ->type_name("opencl|cuda|hip")
      ->each([this](const std::string& name) { language_ = &language_called(name); });
  declare_icds(command, icds_);
  command.add_option("--options", "Build options, as for clBuildProgram")
      ->type_name("'-I.. -D..'")
      ->each([this](const std::string& text) {
        given_.options = given_.options + with_header_paths(parse_typed_options(text), local_path);
      });
  command
      .add_option("--match", given_.target.match,
                  "Count a build as failed only if its log matches, and then even if it succeeds")
      ->type_name("REGEX");
  command
      .add_option("--max-memory", "A build that needs more memory counts as failed. Default: 75% of the free memory")
      ->type_name("800M")
      ->each([this](const std::string& text) { given_.max_memory = parse_bytes(text); });
  command.add_option("--timeout", "A build that needs more CPU time counts as failed. Default: 10 minutes")
      ->type_name("10s")
      ->each([this](const std::string& text) { given_.timeout = parse_seconds(text); });
  command.add_option("--worker", "Build on another machine, through a command such as 'ssh gpu-box clshrink-worker'")
      ->type_name("'COMMAND'")
      ->each([this](const std::string& text) { given_.target.worker = parse_worker(text); });
  command
      .add_option("--env",
                  "An extra environment variable that the failure needs. It is stored, and goes into the report")
      ->type_name("NAME[=VALUE]")
      ->each([this](const std::string& text) { variables_.insert(parse_variable(text)); });
  command.add_flag("--no-sandbox", no_sandbox_, "Let the compiler use the network, and write anywhere");
  command.add_flag("--launch", launch_,
                   "For a captured build: also enqueue it as the program did. A reduced kernel can hang a GPU");
  auto* wrong = command
                    .add_flag("--wrong-result", checks_result_,
                              "Run the kernel on the data of `capture --data` or of a .sim file, and compare its "
                              "results with a reference")
                    ->excludes("--launch", "--match");
  command.add_option("--kernel", kernel_name_, "The kernel function to check. Default: the first with wrong results")
      ->type_name("NAME")
      ->needs(wrong);
  command
      .add_option("--reference", check_.reference_device,
                  "The device whose results are taken as correct. Default: Oclgrind")
      ->type_name("NAME")
      ->needs(wrong);
  command
      .add_option("--reference-options", check_.reference_options,
                  "Extra build options for the reference. Without --reference, the reference is the target's device "
                  "with these options")
      ->type_name("-cl-opt-disable")
      ->needs(wrong);
  command
      .add_option("--tolerance", check_.tolerance,
                  "The relative error allowed in floating point. Default: what the standard allows")
      ->type_name("1e-4")
      ->check(CLI::NonNegativeNumber.description(""))
      ->needs(wrong);
}

std::vector<fs::path> launches_of(const fs::path& kernel) {
  return is_sim_file(kernel) ? std::vector{absolute_path(kernel)} : launch_files_in(kernel);
}

std::vector<BuildSpec> BuildFlags::specs_for(const fs::path& kernel) const {
  std::vector<BuildSpec> specs = specs_of_launches(kernel);
  for (BuildSpec& spec : specs) move_to_windows_if_meant(spec.target);
  return specs;
}

std::vector<BuildSpec> BuildFlags::specs_of_commands(const fs::path& kernel) const {
  if (database_file_.empty() || kernel.empty()) return {given_spec(kernel, line_)};
  if (!database_) database_ = std::make_shared<const CompileCommands>(database_file_);
  std::vector<BuildSpec> specs;
  for (const BuildLine& line : database_->commands_for(kernel)) {
    BuildSpec spec = given_spec(kernel, line);
    const auto is_same = [&](const BuildSpec& other) {
      return other.target == spec.target && other.options == spec.options;
    };
    if (std::ranges::none_of(specs, is_same)) specs.push_back(std::move(spec));
  }
  return specs;
}

std::vector<BuildSpec> BuildFlags::specs_of_launches(const fs::path& kernel) const {
  if (!checks_result_) return specs_of_commands(kernel);
  BuildSpec spec = specs_of_commands(kernel).front();
  std::vector<BuildSpec> specs;
  spec.target.check = check_;
  for (const fs::path& launch : launches_of(kernel)) {
    spec.target.check->launch_file = launch;
    if (kernel_name_.empty() || is_sim_file(kernel) || launch.parent_path().filename() == kernel_name_)
      specs.push_back(spec);
  }
  if (!specs.empty()) return specs;
  if (!fs::exists(kernel)) throw BadInput(fmt::format("{} does not exist.", kernel.string()));
  throw BadInput(fmt::format(
      "{} has no launch{} with data, which --wrong-result needs. Save one with `clshrink capture --data`, or "
      "give one of Oclgrind's .sim files.",
      kernel.string(), kernel_name_.empty() ? "" : " of " + kernel_name_));
}

std::vector<BuildSpec> BuildFlags::specs_on_each_driver(const fs::path& kernel) const {
  if (icds_.size() < 2) return specs_of_launches(kernel);
  std::vector<BuildSpec> specs;
  BuildFlags one = *this;
  for (const fs::path& icd : icds_) {
    one.icds_ = {icd};
    std::ranges::move(one.specs_of_launches(kernel), std::back_inserter(specs));
  }
  return specs;
}

BuildSpec BuildFlags::given_spec(const fs::path& kernel, const std::optional<BuildLine>& line) const {
  if (icds_.size() > 1) throw BadInput("give only one --icd here. `batch` and `explain` compare several.");
  if (compilers_.size() + (database_file_.empty() ? 0 : 1) + (line_ ? 1 : 0) > 1) {
    throw BadInput(
        "give only one of --device, --ocloc, --nvrtc, --command, --compile-commands, --test and a command after --.");
  }
  BuildSpec spec = given_;
  spec.kernel = is_sim_file(kernel) ? source_of_sim_file(kernel) : kernel;
  if (is_captured_build(kernel)) {
    const CapturedBuild captured = read_captured_build(kernel);
    spec.kernel = captured.kernel;
    spec.options = captured.options + spec.options;
    if (compilers_.empty() || compilers_.front()->traits().is_device) spec.target = captured.target;
    if (!compilers_.empty() || !icds_.empty()) forget_stored_drivers(spec.target);
    spec.target.match = given_.target.match;
    if (!given_.target.worker.empty() || !compilers_.empty() || !icds_.empty())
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
  if (spec.target.is_script()) spec.target.kernel_name = spec.kernel.filename();
  if (!database_file_.empty() && !line && !kernel.empty())
    throw BadInput(fmt::format("--compile-commands needs a source file, and {} is none.", kernel.string()));
  if (line) use_build_line(spec, *line);
  choose_language(spec.target, spec.kernel);
  if (language_ != nullptr) use_language(spec.target, *language_);
  if (const passes::Language& language = language_of(spec.target); checks_result_ && !language.has_reference)
    throw BadInput(fmt::format("--wrong-result is only for OpenCL C, since clshrink has no reference to run {} on.",
                               language.name));
  for (const auto& [name, value] : variables_) {
    spec.target.environment[name] = value;
    spec.target.added_variables.insert(name);
  }
  if (!icds_.empty()) use_icd(spec.target, icds_.front());
  spec.target.sandbox = !no_sandbox_;
  if (const passes::Language* built = may_be_wrapped(spec) ? language_built_by(spec.target) : nullptr)
    use_language(spec.target, *built);
  spec.options = plainly_spelled(spec.options, spec.target);
  return spec;
}

std::vector<std::string> warnings_for(const BuildSpec& spec) {
  std::vector<std::string> warnings;
  if (spec.target.launch)
    warnings.emplace_back("Warning: --launch runs each kernel, and a reduced kernel can hang a GPU.");
  if (spec.target.check && is_gpu(spec.target)) {
    warnings.emplace_back(
        "Warning: --wrong-result runs kernels on this GPU. Each has ended cleanly on Oclgrind first, but one that "
        "is miscompiled can still hang the GPU.");
  }
  if (!spec.target.is_script() && !spec.target.takes_options() && !without_headers(spec.options).empty())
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

fs::path default_folder(const fs::path& kernel, const char* extension) {
  const fs::path given = absolute_path(kernel);
  return (given.has_filename() ? given : given.parent_path()).stem() += extension;
}

void declare_effort(CLI::App& command, unsigned& jobs, std::optional<Seconds>& budget) {
  jobs = usable_cores();
  command
      .add_option("-j,--jobs", jobs, "Builds to run in parallel. Default: one for each core, as far as memory allows")
      ->type_name("N")
      ->check(job_count);
  command.add_option("--budget", "Stop after this long, and keep what has been found so far")
      ->type_name("5m")
      ->each([&budget](const std::string& text) { budget = parse_seconds(text); });
}

unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace clshrink
