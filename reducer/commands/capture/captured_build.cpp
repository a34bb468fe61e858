#include "reducer/commands/capture/captured_build.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "oracle/base/errors.h"
#include "oracle/base/text.h"
#include "oracle/base/to_re2.h"
#include "oracle/capture_layer/protocol.h"
#include "oracle/compilers/device.h"
#include "oracle/diagnose/classify.h"
#include "oracle/diagnose/status_names.h"
#include "oracle/worker/protocol/launch_mistake.h"
#include "oracle/worker/protocol/message.h"
#include "reducer/engine/input/input.h"
#include "reducer/engine/input/launch_file.h"
#include "reducer/support/storage/digest.h"
#include "reducer/support/storage/files.h"

namespace clshrink {

namespace {

namespace fs = std::filesystem;
namespace capture = oracle::capture;
using Json = nlohmann::json;

oracle::Device device_to_replay_on(oracle::DeviceInfo facts) {
  // PoCL names its device after the processor, and has the same compiler on any other.
  const bool pocl_cpu = facts["platform"] == "Portable Computing Language" && facts["type"] == "CPU";
  oracle::DeviceInfo like;
  for (const char* fact : {"platform", "type", "device"})
    if (!facts[fact].empty() && facts[fact] != "other") like[fact] = facts[fact];
  return oracle::Device(pocl_cpu ? "pocl" : facts["device"].empty() ? facts["platform"] : facts["device"], like);
}

// A path of the machine that captured means nothing where it is missing.
Environment environment_to_replay(const Json& record, const std::set<std::string>& added) {
  Environment environment = only_driver_variables(record.at("environment"), added);
  std::erase_if(environment, [](const auto& setting) {
    const std::string& value = setting.second;
    std::error_code ignored;
    return value.starts_with('/') && !fs::exists(value.substr(0, value.find(':')), ignored);
  });
  return environment;
}

// The program's own string, but for the paths in it, which must lead to the stored headers.
BuildOptions options_to_replay(const Json& record, const fs::path& folder) {
  Argv include_options;
  for (const std::string include : record.at("include_folders"))
    include_options.push_back("-I" + absolute_path(folder / include).string());
  const BuildOptions stored = options_from(record.at("options"));
  BuildOptions given = parse_options(record.value("options_as_given", ""));
  std::erase_if(given, [](const BuildOption& option) { return option.kind == BuildOption::Kind::include_folder; });
  if (given.size() != stored.size()) given = stored;
  for (std::size_t at = 0; at < given.size(); ++at)
    if (std::ranges::count(given[at].value, '/') != std::ranges::count(stored[at].value, '/')) given[at] = stored[at];
  return options_from(include_options) + given;
}

// Drivers tell the names only under -cl-kernel-arg-info, so they are otherwise read from the kernel's head.
std::vector<std::string> parameter_names(const fs::path& file, const std::string& kernel) {
  std::string source = read_file(file);
  RE2::GlobalReplace(&source,
                     RE2(R"((?s)//[^\n]*|/\*.*?\*/|__attribute__\s*\(\([^()]*(?:\([^()]*\))?\)\))", RE2::Latin1), " ");
  std::string parameters;
  const RE2 head(R"(\bvoid\s+)" + RE2::QuoteMeta(kernel) + R"(\s*\(([^()]*\)))", RE2::Latin1);
  RE2::PartialMatch(source, head, &parameters);

  return matches_in(parameters, RE2(R"((\w+)\s*(?:\[[^\]]*\]\s*)*[,)])"));
}

oracle::Launch read_launch(const Json& json, const fs::path& file) {
  oracle::Launch launch{json.at("kernel"), json.at("global_size"), json.at("local_size")};
  const Json& arguments = json.at("arguments");
  const std::vector<std::string> names = parameter_names(file, launch.kernel);
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::string name = arguments[i].at("name");
    if (name.empty() && i < names.size()) name = names[i];
    const std::string kind = arguments[i].at("kind");
    if (!name.empty() && (kind == "buffer" || kind == "local")) launch.argument_bytes[name] = arguments[i].at("bytes");
  }
  return launch;
}

std::string describe_failure(const Json& failure) {
  std::string call = failure.at("call");
  if (call.starts_with("CL_")) call = "the query for " + call;
  if (failure.contains("launch")) call = "the launch of " + failure["launch"].at("kernel").get<std::string>();
  if (!failure.contains("status")) return "the program ended during " + call;

  std::string text = fmt::format("{} returned {}", call, oracle::status_name(failure["status"]));
  if (failure.contains("launch") && !failure.value("log", "").empty()) return text + ": " + failure.value("log", "");
  if (std::string line; RE2::PartialMatch(failure.value("log", ""), R"((?i)(error\b[^[:cntrl:]]{0,160}))", &line)) {
    text += ": " + line;
  }
  return text;
}

// The call that returned an error, or else a call that never returned. An unfinished launch is the weakest suspect: it
// may merely have been running when another call crashed.
Json failed_call(const Json& record) {
  if (record.contains("failure")) return record["failure"];
  Json found;
  for (const Json& call : record.value("unfinished", Json::object())) {
    if (found.is_null() || !call.contains("launch")) found = call;
  }
  return found;
}

CapturedBuild from_record(const Json& record, const fs::path& folder) {
  CapturedBuild build{.kernel = folder / capture::kernel_file,
                      .options = options_to_replay(record, folder),
                      .device = record.at("device")};
  build.target.compiler = device_to_replay_on(build.device);
  build.target.worker = record.value("worker", Argv());
  build.is_from_windows = record.contains("worker");
  build.target.added_variables = record.value("added_variables", std::set<std::string>());
  build.target.environment = environment_to_replay(record, build.target.added_variables);
  if (record.contains("link_options")) {
    build.target.link_options = words_of(parse_options(record["link_options"].get<std::string>()));
  }
  build.libraries = record.at("libraries");

  const Json failure = failed_call(record);
  build.failed = !failure.is_null();
  build.failed_at_launch = failure.contains("launch");
  if (const Json& holder = build.failed_at_launch ? failure : record; holder.contains("launch")) {
    build.launch = read_launch(holder["launch"], build.kernel);
  }
  if (build.failed) {
    build.failed_at_context = capture::is_set_up_call(failure.at("call").get<std::string>());
    build.failed_at_devices = build.failed_at_context && failure["call"] != capture::context_call;
    build.failure = printable(describe_failure(failure));
    build.log = failure.value("log", "");
    if (failure.contains("status")) build.status = failure["status"].get<int>();
    build.is_launch_mistake = build.failed_at_launch && worker::is_launch_mistake(build.status.value_or(0)) &&
                              !build.log.ends_with(worker::for_this_kernel);
    if (const int units = record.at("units"); units > 1) {
      build.failure += fmt::format(" (its {} compiled sources are joined in one file)", units);
    }
  }
  return build;
}

}  // namespace

bool is_captured_build(const fs::path& folder) {
  std::error_code ignored;
  return fs::is_regular_file(folder / capture::record_file, ignored);
}

CapturedBuild read_captured_build(const fs::path& folder) {
  return read_stored(folder / capture::record_file, capture::record_format, "Capture the program again.",
                     [&](const Json& record) { return from_record(record, folder); });
}

std::vector<std::string> libraries_in_trace(const std::string& trace) {
  static const RE2 initialised(fmt::format(R"((?:calling init: |{})((?:/|\w:|\\)[^\r\n]*))", worker::library_mark),
                               RE2::Latin1);
  return matches_in(trace, initialised);
}

void write_missing_platform(const fs::path& capture_folder, const std::string& program,
                            const std::vector<std::string>& libraries, const Environment& added) {
  constexpr int platform_not_found = -1001;
  std::set<std::string> names;
  for (const auto& [name, value] : added) names.insert(name);
  const Json record{{"program", program},
                    {"device", Json::object()},
                    {"environment", only_driver_variables(own_environment(), names)},
                    {"added_variables", names},
                    {"options", Json::array()},
                    {"include_folders", Json::array()},
                    {"units", 1},
                    {"libraries", libraries},
                    {"failure", {{"call", capture::platforms_call}, {"status", platform_not_found}}}};
  const fs::path folder = capture_folder / fmt::format("context-{:012x}", digest_of(to_text(record)) >> 16);
  write_file(folder / capture::kernel_file, capture::empty_kernel);
  write_json(folder / capture::record_file, record, capture::record_format);
}

bool has_source_error(const CapturedBuild& build) {
  if (!build.status || build.log.empty() || build.failed_at_launch) return false;
  try {
    const oracle::Attempt attempt{oracle::Attempt::Kind::driver, {.output = build.log}, *build.status};
    return oracle::Classifier()(attempt, read_file(build.kernel)).outcome == oracle::Outcome::source_error;
  } catch (const UnusableTarget&) {
    return false;  // the disk was full
  }
}

std::vector<fs::path> captured_builds_in(const fs::path& capture_folder) {
  std::vector<fs::path> folders;
  std::error_code ignored;
  for (const fs::path& folder : fs::directory_iterator(capture_folder, ignored)) {
    if (is_captured_build(folder)) folders.push_back(folder);
  }
  std::ranges::sort(folders);
  return folders;
}

std::string captured_failure_advice(const fs::path& kernel, const BuildSpec& spec) {
  if (!is_captured_build(kernel)) return "";
  const CapturedBuild captured = read_captured_build(kernel);
  if (!captured.failed) return "";
  if (captured.is_launch_mistake) return fmt::format("The mistake is the program's own: {}.", captured.failure);
  if (captured.failed_at_launch && !spec.target.launch) {
    return fmt::format(
        "The program's failure came at a launch ({}), and the build itself succeeds. Add --launch to enqueue the "
        "kernel too.",
        captured.failure);
  }
  return fmt::format(
      "The program's failure ({}) does not happen in a clean process, so the kernel is not at fault.\n"
      "`clshrink explain {}` looks for the library that causes the failure.",
      captured.failure, shell_quote({kernel}));
}

LaunchTimes launch_times_in(const fs::path& capture_folder) {
  LaunchTimes times;
  for (const fs::path& build : captured_builds_in(capture_folder))
    for (const fs::path& file : launch_files_in(build)) times[file] = fs::last_write_time(file);
  return times;
}

std::vector<SavedLaunches> saved_launches_in(const fs::path& capture_folder, const LaunchTimes& before,
                                             const std::stop_token& stop) {
  std::vector<SavedLaunches> builds;
  for (const fs::path& build : captured_builds_in(capture_folder)) {
    SavedLaunches& saved = builds.emplace_back(SavedLaunches{build});
    const CapturedBuild captured = read_captured_build(build);
    for (const fs::path& file : launch_files_in(build)) {
      if (before.contains(file) && before.at(file) == fs::last_write_time(file)) {
        saved.earlier.push_back(file.parent_path().filename());
        continue;
      }
      try {
        BuildSpec spec{captured.kernel, captured.options, captured.target};
        spec.target.check = oracle::ResultCheck{file};
        load_launch(spec, stop);
        saved.replayable.push_back(spec.target.check->launch->kernel);
      } catch (const BadInput& error) {
        saved.refusals.emplace_back(error.what());
      }
    }
  }
  return builds;
}

}  // namespace clshrink
