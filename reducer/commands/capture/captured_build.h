// The folders that `clshrink capture` leaves, one for each build.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "oracle/oracle.h"
#include "reducer/engine/builds/build_spec.h"

namespace clshrink {

struct CapturedBuild {
  std::filesystem::path kernel;
  BuildOptions options;                  // with -I for the stored headers
  oracle::Target target;                 // its launch is left empty: kernels run only if the user asks
  std::optional<oracle::Launch> launch;  // the one that failed, else the first
  bool is_from_windows = false;
  bool failed = false;
  bool failed_at_launch = false;   // it may take a target with `launch` to show it
  bool failed_at_context = false;  // the kernel is then an empty one
  bool failed_at_devices = false;  // it failed even before that, for lack of a platform or a device
  bool is_launch_mistake = false;  // the standard forbids that launch
  std::optional<int> status;       // of the failed call, if it returned
  std::string failure;             // one line for people
  std::string log;
  oracle::DeviceInfo device;
  std::vector<std::string> libraries;  // loaded in the program, in that order
};

bool is_captured_build(const std::filesystem::path& folder);

// Throws BadInput if the folder is damaged, or of a newer format.
CapturedBuild read_captured_build(const std::filesystem::path& folder);

// What the dynamic linker says under LD_DEBUG=files that a program has loaded, in the order of initialisation. It also
// reads the trace of Windows' worker.
std::vector<std::string> libraries_in_trace(const std::string& trace);

// For a program to which the loader gave no platform: it then loads no layer that could record that.
void write_missing_platform(const std::filesystem::path& capture_folder, const std::string& program,
                            const std::vector<std::string>& libraries, const Environment& added);

bool has_source_error(const CapturedBuild& build);

// In the order of their names. Empty if it is no capture folder.
std::vector<std::filesystem::path> captured_builds_in(const std::filesystem::path& capture_folder);

// What to tell the user when a captured failure does not happen in a clean worker. Empty for any other kernel.
std::string captured_failure_advice(const std::filesystem::path& kernel, const BuildSpec& spec);

// When each launch.json in a capture was written.
using LaunchTimes = std::map<std::filesystem::path, std::filesystem::file_time_type>;
LaunchTimes launch_times_in(const std::filesystem::path& capture_folder);

// What a run of `capture --data` has saved of one build: which launches can be replayed, and why the others cannot.
struct SavedLaunches {
  std::filesystem::path build;
  std::vector<std::string> replayable;  // the names of kernels
  std::vector<std::string> earlier;     // the names of kernels whose launch is left from an earlier run
  std::vector<std::string> refusals;    // a sentence for each of the other launches
};

// Reads each new launch exactly as `check` would, and runs nothing. `before` is from before the program ran.
std::vector<SavedLaunches> saved_launches_in(const std::filesystem::path& capture_folder, const LaunchTimes& before,
                                             const std::stop_token& stop);

}  // namespace clshrink
