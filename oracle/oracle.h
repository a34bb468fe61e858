// Source in, verdict out.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "oracle/target.h"
#include "oracle/verdict.h"

namespace clshrink::oracle {

struct Build {
  std::string source;  // self-contained: the oracle is given no headers
  BuildOptions options;
  Limits limits;
  bool cold = true;  // false lets a worker that has built before take it, which is faster and less sure
  bool profiled = false;
  std::shared_ptr<const LaunchData> launch;  // in the place of that of the target's check
  // If it is profiled. The innermost few frames tell where the time goes, and are much quicker to sample.
  int sampled_frames = 512;
  // How long past its time limit the build may run on, so that its profile is whole. It has failed all the same.
  Seconds overtime{};
  bool is_run = true;  // false for a kernel of our own, which a target that checks results only builds
  // The verdict is to name the files that the build uses, where they can be observed. That slows it a little.
  bool is_observed = false;
  bool keeps_log = false;  // in a journal, even if the build succeeds
  Argv command;            // if not empty, in the place of the words of the target's command
};

struct RunPlan {
  Seconds deadline{};     // from when the kernel starts to run
  bool is_timed = false;  // it then runs many times
};

struct Run {
  Verdict verdict;                   // `builds` if it has ended. One that passes its deadline is a `wrong_result`
  std::vector<std::string> buffers;  // for each argument
  Seconds time{};                    // the shortest
  std::string observations;          // from our plugin, if the device is Oclgrind
};

// Runs one build at a time, so each slot has an oracle of its own.
// All calls throw UnusableTarget if the compiler cannot be reached, and Interrupted once `stop` is requested.
class Oracle {
 public:
  explicit Oracle(Target target);
  Oracle(Oracle&&) noexcept;
  Oracle& operator=(Oracle&&) noexcept;
  ~Oracle();

  Verdict build(const Build& build, const std::stop_token& stop = {});

  // Builds the kernel on a device, runs it once and reads its buffers back.
  Run run(const Build& build, const LaunchData& launch, const RunPlan& plan, const std::stop_token& stop = {});

  // Those of `names` that the compiler defines by itself, with their values. It costs one build.
  // A target that cannot tell, such as a script, gives nothing.
  std::optional<std::map<std::string, std::string>> predefined_macros(const std::vector<std::string>& names,
                                                                      const BuildOptions& options,
                                                                      const std::stop_token& stop = {});

  // What ocloc's front end makes of it. Empty if that fails.
  std::string spirv_of(const Build& build, const std::stop_token& stop = {});

  // Is told every second, on the thread that builds, what the running build has used.
  void on_progress(std::function<void(const Cost&)> callback);

  // Is told what a check of results is doing and how far it is, on the thread that builds.
  void on_activity(std::function<void(const std::string&)> callback);

  DeviceInfo facts(const std::stop_token& stop = {});

  // What a verdict depends on besides its `used_files`: the compiler's versions, and all variables that may steer it.
  // The text may hold secrets.
  std::string fingerprint(const std::stop_token& stop = {});

  // Those of the files that are no longer as they were, with their earlier states.
  UsedFiles changed_among(const UsedFiles& files, const std::stop_token& stop = {});

  // "libigc1 1.0.12504.6-1, build id 5f0e...": as much as the compiler's machine can tell of one of its files.
  std::string identify(const std::string& file, const std::stop_token& stop = {});

  // With no limit from the user: 75% of the memory that is free where the compiler runs, and 10 minutes.
  Limits default_limits(const std::stop_token& stop = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Every device that the worker sees, in the order of their indices.
struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::vector<std::string> complaints;  // a sentence for each driver that is installed and does not load
};
DeviceList list_devices(const Argv& worker = {}, const Environment& environment = {});

// One line for each protection that this system cannot give the target's builds.
std::vector<std::string> missing_protections(const Target& target);

}  // namespace clshrink::oracle
