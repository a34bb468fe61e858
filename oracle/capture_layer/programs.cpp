// Builds, compiles and links, and the binary queries at which some drivers generate their code.
#include <algorithm>
#include <mutex>
#include <set>

#include "oracle/capture_layer/hooks.h"
#include "oracle/capture_layer/protocol.h"
#include "oracle/worker/protocol/message.h"

namespace clshrink::oracle::capture {

namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);
using Devices = std::vector<cl_device_id>;
using Calls = std::map<cl_device_id, Call>;

struct Program {
  Folders folders;
  std::vector<Build> units;  // what was compiled into it, kept for a link
  std::set<std::string> calls_seen;
};

// A driver gives a freed handle to a new program, whose build then replaces the entry.
struct Programs {
  std::mutex mutex;
  std::map<cl_program, Program> by_handle;
};
Programs& programs = *new Programs;  // never destroyed: other threads go on calling while the program exits

void remember(cl_program handle, const Calls& calls, std::vector<Build> units = {}) {
  Program program{.units = std::move(units)};
  for (const auto& [device, call] : calls) program.folders[device] = call.folder;
  const std::lock_guard lock(programs.mutex);
  programs.by_handle[handle] = std::move(program);
}

std::string source_of(cl_program program) { return query_text(driver.clGetProgramInfo, program, CL_PROGRAM_SOURCE); }

Devices chosen(cl_uint count, const cl_device_id* devices, cl_program program) {
  if (count && devices) return {devices, devices + count};
  return query_list<cl_device_id>(driver.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
}

std::optional<Build> describe(cl_program program, const char* options,
                              std::map<std::string, std::string> embedded_headers = {}) {
  std::error_code ignored;
  const Unit unit{source_of(program), options ? options : "", std::move(embedded_headers),
                  std::filesystem::current_path(ignored)};
  if (unit.source.empty()) return std::nullopt;
  return Build{.sources = gather_sources(unit), .options_as_given = unit.options};
}

// A reduction works on one text, so the units of a link follow one another, and the worker takes them apart again.
// A -D option that only some units have becomes a #define in the text.
Build joined(const std::vector<Build>& units) {
  if (units.size() == 1) return units.front();
  const auto has = [](const auto& list, const auto& item) { return std::ranges::find(list, item) != list.end(); };
  Build all{.units = units.size()};
  std::string text;
  for (const Build& unit : units) {
    BuildOptions own;
    for (const BuildOption& option : unit.sources.options) {
      const auto shares = [&](const Build& other) { return has(other.sources.options, option); };
      if (option.is_about_a_macro() && !std::ranges::all_of(units, shares)) {
        own.push_back(option);
      } else if (!has(all.sources.options, option)) {
        all.sources.options.push_back(option);
      }
    }
    if (&unit != &units.front()) text += "\n" + std::string(worker::unit_separator) + "\n";
    text += macro_directives(own) + unit.sources.files.at(kernel_file);
    all.sources.files.insert(unit.sources.files.begin(), unit.sources.files.end());
    for (const std::string& folder : unit.sources.include_folders)
      if (!has(all.sources.include_folders, folder)) all.sources.include_folders.push_back(folder);
  }
  all.sources.files[kernel_file] = text;
  all.options_as_given = to_string(all.sources.options);
  return all;
}

Calls start_on_each(const Devices& devices, Build build, const char* function) {
  Calls calls;
  for (cl_device_id device : devices) {
    build.device = facts_of(device);
    calls[device] = start_build(build, function);
  }
  return calls;
}

void finish_on_each(const Calls& calls, cl_program program, cl_int status) {
  for (const auto& [device, call] : calls) {
    cl_build_status state = CL_BUILD_ERROR;
    std::string log;
    if (status != CL_SUCCESS && program) {
      log = query_text(driver.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
      if (calls.size() > 1) {
        driver.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof state, &state, nullptr);
      }
    }
    finish_call(call, state == CL_BUILD_SUCCESS ? CL_SUCCESS : status, log);
  }
}

// The driver is given no callback, so that its call returns the result. The standard lets a callback come this early.
void call_back(Notify notify, cl_program program, void* data, cl_int status) {
  const bool has_run = status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
                       status == CL_COMPILE_PROGRAM_FAILURE || status == CL_LINK_PROGRAM_FAILURE;
  if (notify && has_run) notify(program, data);
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options, Notify notify,
                     void* data) {
  Calls calls;
  guarded([&] {
    if (const auto build = describe(program, options)) {
      calls = start_on_each(chosen(count, devices, program), *build, "clBuildProgram");
    }
    remember(program, calls);
  });
  const cl_int status = driver.clBuildProgram(program, count, devices, options, nullptr, notify ? nullptr : data);
  guarded([&] { finish_on_each(calls, program, status); });
  call_back(notify, program, data, status);
  return status;
}

cl_int compile_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                       cl_uint header_count, const cl_program* headers, const char** names, Notify notify, void* data) {
  Calls calls;
  guarded([&] {
    std::map<std::string, std::string> embedded;
    for (cl_uint i = 0; headers && names && i < header_count; ++i) embedded.emplace(names[i], source_of(headers[i]));
    auto build = describe(program, options, std::move(embedded));
    if (!build) return remember(program, {});
    // Until a link is seen, since another unit may define the functions that this unit calls.
    build->link_options = "-create-library";
    calls = start_on_each(chosen(count, devices, program), *build, "clCompileProgram");
    remember(program, calls, {*build});
  });
  const cl_int status = driver.clCompileProgram(program, count, devices, options, header_count, headers, names, nullptr,
                                                notify ? nullptr : data);
  guarded([&] { finish_on_each(calls, program, status); });
  call_back(notify, program, data, status);
  return status;
}

std::vector<Build> units_of(cl_uint count, const cl_program* inputs) {
  std::vector<Build> units;
  const std::lock_guard lock(programs.mutex);
  for (cl_uint i = 0; inputs && i < count; ++i) {
    const std::vector<Build>& more = programs.by_handle[inputs[i]].units;
    units.insert(units.end(), more.begin(), more.end());
  }
  return units;
}

// Removes the folders of the compiled units, since the link's folder now holds their sources.
void discard_units(cl_uint count, const cl_program* inputs) {
  for (cl_uint i = 0; i < count; ++i)
    for (const auto& [device, folder] : folders_of(inputs[i])) discard(folder);
}

cl_program link_program(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint input_count, const cl_program* inputs, Notify notify, void* data, cl_int* error) {
  Calls calls;
  std::vector<Build> units;
  guarded([&] {
    units = units_of(input_count, inputs);
    if (units.empty()) return;
    Build build = joined(units);
    build.link_options = options ? options : "";
    calls = start_on_each(chosen(count, devices, inputs[0]), build, "clLinkProgram");
    discard_units(input_count, inputs);
  });
  const Status status(error);
  cl_program program = driver.clLinkProgram(context, count, devices, options, input_count, inputs, nullptr,
                                            notify ? nullptr : data, status.place());
  guarded([&] {
    finish_on_each(calls, program, status.value());
    const bool is_library = options && std::string_view(options).find("-create-library") != std::string_view::npos;
    if (program) remember(program, calls, is_library ? std::move(units) : std::vector<Build>{});
  });
  if (program) call_back(notify, program, data, status.value());
  return program;
}

cl_int get_program_info(cl_program program, cl_program_info name, size_t size, void* value, size_t* size_needed) {
  std::vector<Call> calls;
  if (name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES) {
    const char* function = name == CL_PROGRAM_BINARIES ? "CL_PROGRAM_BINARIES" : "CL_PROGRAM_BINARY_SIZES";
    guarded([&] {
      for (const auto& [device, folder] : folders_of(program))
        if (std::filesystem::exists(folder)) calls.push_back(start_call(folder, function));
    });
  }
  const cl_int status = driver.clGetProgramInfo(program, name, size, value, size_needed);
  for (const Call& call : calls) guarded([&] { finish_call(call, status == CL_INVALID_VALUE ? CL_SUCCESS : status); });
  return status;
}

// Such a program can be linked with no build of its own, so it must not inherit the entry of a freed handle.
cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* sizes,
                              const unsigned char** binaries, cl_int* statuses, cl_int* error) {
  cl_program program = driver.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, error);
  guarded([&] { remember(program, {}); });
  return program;
}

}  // namespace

Folders folders_of(cl_program program) {
  const std::lock_guard lock(programs.mutex);
  return programs.by_handle[program].folders;
}

bool is_first(cl_program program, const std::string& kind_of_call) {
  const std::lock_guard lock(programs.mutex);
  return programs.by_handle[program].calls_seen.insert(kind_of_call).second;
}

void hook_programs(cl_icd_dispatch& table) {
  table.clBuildProgram = build_program;
  table.clCompileProgram = compile_program;
  table.clLinkProgram = link_program;
  table.clGetProgramInfo = get_program_info;
  table.clCreateProgramWithBinary = create_from_binary;
}

}  // namespace clshrink::oracle::capture
