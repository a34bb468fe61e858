#include "oracle/capture_layer/record.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <nlohmann/json.hpp>

#include "oracle/base/variables.h"
#include "oracle/capture_layer/files.h"
#include "oracle/capture_layer/protocol.h"
#include "oracle/capture_layer/system.h"

namespace clshrink::oracle::capture {

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr size_t longest_log = 1 << 20;

fs::path capture_folder() { return path_from(setting(folder_variable)); }

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

// Of the texts of the headers, not their places: a program may write them to a new temporary folder each time.
std::string fingerprint(const Json& description, const Sources& sources) {
  std::string all = dump(description);
  for (const auto& [path, text] : sources.files) all += path.filename().string() + '\0' + text + '\0';
  for (const std::string& folder : sources.include_folders) {  // Their order decides between headers of one name.
    for (const auto& [path, text] : sources.files) all += path.parent_path() == folder ? text : "";
  }
  std::array<char, 17> digits{};
  std::snprintf(digits.data(), digits.size(), "%016zx", std::hash<std::string>{}(all));
  return std::string(digits.data()).substr(4);
}

Json read_record(const fs::path& folder) { return Json::parse(read_regular_file(folder / record_file).value_or("")); }

Call add_call(const fs::path& folder, Json record, Json call, const std::vector<std::string>& libraries) {
  static std::atomic<unsigned> calls;
  // A process id alone is not unique: ids are reused, and repeat across containers.
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const std::string id = std::to_string(now) + "-" + std::to_string(getpid()) + "-" + std::to_string(++calls);
  if (!record.contains("failure")) record["libraries"] = libraries;
  record["unfinished"][id] = std::move(call);
  replace_file(folder / record_file, dump(record));
  return {folder, id};
}

}  // namespace

Call start_build(const Build& build, const std::string& function) {
  const Argv added = split_words(setting(added_variables_variable));
  Json record{{"format", record_format},
              {"device", build.device},
              {"options", words_of(build.sources.options)},
              {"units", build.units},
              {"environment", only_driver_variables(programs_environment(), {added.begin(), added.end()})}};
  if (!added.empty()) record["added_variables"] = added;
  if (!setting(worker_variable).empty()) record["worker"] = split_words(setting(worker_variable));
  if (build.link_options) record["link_options"] = *build.link_options;
  const std::string name = is_set_up_call(function) ? "context" : first_kernel_name(build.sources);
  const fs::path folder = capture_folder() / (name + "-" + fingerprint(record, build.sources));
  // These take the dynamic linker's lock, which must not nest in ours.
  const auto libraries = loaded_libraries();
  const std::string program = program_name();

  const FolderLock lock(capture_folder());
  if (fs::exists(folder / record_file)) return add_call(folder, read_record(folder), {{"call", function}}, libraries);
  for (const std::string& include : build.sources.include_folders) fs::create_directories(folder / include);
  for (const auto& [path, text] : build.sources.files) replace_file(folder / path, text);
  record["include_folders"] = build.sources.include_folders;
  record["options_as_given"] = build.options_as_given;
  record["program"] = program;
  return add_call(folder, record, {{"call", function}}, libraries);
}

Call start_call(const fs::path& folder, const std::string& function, const std::optional<Enqueue>& enqueue) {
  Json call{{"call", function}};
  if (enqueue) {
    Json arguments = Json::array();
    for (const auto& [name, kind, bytes, value] : enqueue->arguments) {
      arguments.push_back({{"name", name}, {"kind", kind}, {"bytes", bytes}});
    }
    call["launch"] = {{"kernel", enqueue->kernel},
                      {"global_size", enqueue->global_size},
                      {"local_size", enqueue->local_size},
                      {"arguments", arguments}};
  }
  const auto libraries = loaded_libraries();
  const FolderLock lock(capture_folder());
  return add_call(folder, read_record(folder), call, libraries);
}

void finish_call(const Call& call, cl_int status, const std::string& log) {
  const FolderLock lock(capture_folder());
  Json record = read_record(call.folder);
  if (!record["unfinished"].contains(call.id)) return;
  Json finished = record["unfinished"][call.id];
  record["unfinished"].erase(call.id);
  if (finished.contains("launch") && !record.contains("launch")) record["launch"] = finished["launch"];
  if (status != CL_SUCCESS && !record.contains("failure")) {
    finished["status"] = status;
    finished["log"] = log.substr(0, longest_log);
    record["failure"] = finished;
  }
  if (is_set_up_call(finished.value("call", "")) && record["unfinished"].empty() && !record.contains("failure")) {
    fs::remove_all(call.folder);  // A context is of interest only if it fails.
  } else {
    replace_file(call.folder / record_file, dump(record));
  }
}

void discard(const fs::path& folder, cl_int harmless) {
  const FolderLock lock(capture_folder());
  if (!fs::exists(folder / record_file)) return;
  Json record = read_record(folder);
  if (record["unfinished"].empty() && (!record.contains("failure") || record["failure"]["status"] == harmless))
    fs::remove_all(folder);
}

}  // namespace clshrink::oracle::capture
