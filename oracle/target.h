// Which compiler to ask, and how. A target is plain data: it is stored in the result folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "oracle/base/build_options.h"
#include "oracle/base/variables.h"
#include "oracle/launch_data.h"

namespace clshrink::oracle {

using clshrink::to_string;  // the overload here would hide it

// What a vendor asks about a compiler or a device, such as "device", "vendor", "driver_version" and "os".
using DeviceInfo = std::map<std::string, std::string>;

// A driver, by index or by part of its name. Empty: the first GPU, else the first device.
struct Device {
  std::string name;
  // Of a captured device. The "platform" and the "type" must be the same, and one with the same "device" goes first.
  DeviceInfo like;
  bool operator==(const Device&) const = default;
};

// Intel's offline compiler, for a device such as "skl".
struct Ocloc {
  std::string device;
  bool operator==(const Ocloc&) const = default;
};

// Any offline compiler. "{}" stands for the kernel's file, and "{options}" for the build options: their words if it
// stands alone, and else one string. `options_as_one_word` is that string alone.
struct Command {
  Argv words;
  std::filesystem::path typed_in;  // relative paths in `words` start here
  bool operator==(const Command&) const = default;
};

constexpr const char* options_as_one_word = "\"{options}\"";

// Throws BadInput for what only a shell can do, such as &&.
Command parse_command(std::string_view text, const std::filesystem::path& typed_in);

// A C-Reduce script: it finds the kernel under `kernel_name` in its working directory, and exits 0 if it fails.
struct Script {
  std::filesystem::path file;
  std::string kernel_name;
  bool operator==(const Script&) const = default;
};

// An enqueue to try on a device once the build has succeeded, on zeroed arguments.
struct Launch {
  std::string kernel;  // if a candidate has no kernel of this name, all its kernels are launched
  std::vector<std::uint64_t> global_size, local_size;
  std::map<std::string, std::uint64_t> argument_bytes;  // buffers and local memory, by parameter name
  bool operator==(const Launch&) const = default;
};

struct Target {
  std::variant<Device, Ocloc, Command, Script> compiler;
  std::string match;        // a regular expression: only a log that matches it is the failure
  Argv worker;              // a command that runs the worker elsewhere; empty for this machine
  Environment environment;  // set for the compiler, on top of ours
  bool sandbox = true;
  std::optional<Argv> link_options;  // if set, a device compiles and then links, as two steps
  std::optional<Launch> launch;
  bool via_spirv = false;  // ocloc's front end makes SPIR-V, and ocloc or the device builds that in another process
  std::set<std::string> added_variables;  // of `environment`: those that the user named, and we do not know
  std::string extension = ".cl";          // of the file that a command gets
  std::optional<ResultCheck> check;
  bool operator==(const Target&) const = default;
};

// The control: a target that fails on this says nothing about any other kernel.
constexpr const char* empty_kernel = "kernel void empty(void) {}\n";

// A script gets no build options, nor does a command without "{options}".
bool takes_options(const Target& target);

// For people: "device pocl", "ocloc skl", "clang-15"
std::string to_string(const Target& target);
// With the device that a name has led to: "Quadro P400 (NVIDIA CUDA)"
std::string describe(const Target& target, const DeviceInfo& facts);

}  // namespace clshrink::oracle
