// Which compiler to ask, and how. A target is stored in the result folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "oracle/base/build_options.h"
#include "oracle/base/variables.h"
#include "oracle/compiler.h"
#include "oracle/launch_data.h"

namespace clshrink::oracle {

using clshrink::to_string;  // the overload here would hide it

// What a vendor asks about a compiler or a device, such as "device", "vendor", "driver_version" and "os".
using DeviceInfo = std::map<std::string, std::string>;

// An enqueue to try on a device once the build has succeeded, on zeroed arguments.
struct Launch {
  std::string kernel;  // if a candidate has no kernel of this name, all its kernels are launched
  std::vector<std::uint64_t> global_size, local_size;
  std::map<std::string, std::uint64_t> argument_bytes;  // buffers and local memory, by parameter name
  bool operator==(const Launch&) const = default;
};

struct Target {
  AnyCompiler compiler;
  std::string match;        // a regular expression: only a log that matches it is the failure
  Argv worker;              // a command that runs the worker elsewhere; empty for this machine
  Environment environment;  // set for the compiler, on top of ours
  bool sandbox = true;
  std::optional<Argv> link_options;  // if set, a device compiles and then links, as two steps
  std::optional<Launch> launch;
  bool via_spirv = false;  // ocloc's front end makes SPIR-V, and ocloc or the device builds that in another process
  std::set<std::string> added_variables;  // of `environment`: those that the user named, and we do not know
  std::string extension = ".cl";          // of the file that the compiler gets; it tells the language
  std::optional<ResultCheck> check;
  std::string kernel_name;      // of the file that a script gets
  bool follows_stages = false;  // a command may run its stages as programs, and the one that fails is named

  bool is_device() const { return compiler->traits().is_device; }
  bool is_script() const { return !compiler->script().empty(); }
  // A script gets no build options, nor does a command without "{options}".
  bool takes_options() const { return compiler->traits().takes_options; }
  bool operator==(const Target&) const = default;
};

inline bool is_windows(const DeviceInfo& facts) {
  return facts.contains("os") && facts.at("os").starts_with("Windows");
}

// For people: "device pocl", "ocloc skl", "clang-15"
std::string to_string(const Target& target);
// Those of the facts that name the compiler and its version, as one text.
std::string versions_in(DeviceInfo facts);
// With the device that a name has led to: "Quadro P400 (NVIDIA CUDA)"
std::string describe(const Target& target, const DeviceInfo& facts);

}  // namespace clshrink::oracle
