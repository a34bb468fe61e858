// Which compiler to ask, and how. A target is plain data: it is stored in the result folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "oracle/words.h"

namespace clshrink::oracle {

// A driver, by index or by part of its name. Empty: the first GPU, else the first device.
struct Device {
  std::string name;
  bool operator==(const Device&) const = default;
};

// Intel's offline compiler, for a device such as "skl".
struct Ocloc {
  std::string device;
  bool operator==(const Ocloc&) const = default;
};

// Any offline compiler. "{}" stands for the kernel's file, "{options}" for the build options.
struct Command {
  Words words;
  std::filesystem::path typed_in;  // relative paths in `words` start here
  bool operator==(const Command&) const = default;
};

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
  std::string match;                               // a regular expression: only a log that matches it is the failure
  Words worker;                                    // a command that runs the worker elsewhere; empty for this machine
  std::map<std::string, std::string> environment;  // set for the compiler, on top of ours
  bool sandbox = true;
  std::optional<Words> link_options;  // if set, a device compiles and then links, as two steps
  std::optional<Launch> launch;
  bool via_spirv = false;  // ocloc's front end makes SPIR-V, and ocloc or the device builds that in another process
  bool operator==(const Target&) const = default;
};

// The control: a target that fails on this says nothing about any other kernel.
constexpr const char* empty_kernel = "kernel void empty(void) {}\n";

// A script gets no build options, nor does a command without "{options}".
bool takes_options(const Target& target);

// For people: "device pocl", "ocloc skl", "clang-15"
std::string to_string(const Target& target);

}  // namespace clshrink::oracle
