// A launch with its data, and what it takes to judge the results.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

namespace clshrink::oracle {

// One number within an element of a buffer.
struct Field {
  std::uint64_t offset = 0;
  std::string type;  // "uint", "float"
  std::string name;  // ".mass", ".s2"; empty if the element is that number
};

struct Argument {
  std::string name;
  // "value", "buffer", "local", "null" or "sampler"; or "image", which is square, with four floats for each pixel.
  std::string kind;
  std::string bytes;
  std::uint64_t size = 0;              // of local memory, or the side of an image
  std::optional<std::size_t> same_as;  // an earlier argument that is the same buffer
  std::uint64_t element_size = 1;
  std::vector<Field> fields;  // padding has none, and is never compared
};

struct LaunchData {
  std::string kernel;
  std::vector<std::uint64_t> global_size, local_size, global_offset;  // the last two may be empty
  std::vector<Argument> arguments;

  std::uint64_t work_items() const {
    return std::reduce(global_size.begin(), global_size.end(), std::uint64_t{1}, std::multiplies());
  }
};

// The first number that is wrong.
struct Mismatch {
  std::size_t argument = 0;
  std::uint64_t offset = 0;                     // in bytes
  std::string type, element, expected, actual;  // "uint", "out[3]", "7", "9"
  std::uint64_t count = 0;                      // of all wrong numbers
};

// With this, a kernel "builds" only if it also computes what the reference does.
struct ResultCheck {
  std::filesystem::path launch_file;  // a capture's launch.json, or one of Oclgrind's .sim files
  // If either is set, the reference is a device, and by default the target's own. Otherwise it is Oclgrind.
  std::optional<std::string> reference_device, reference_options;
  std::optional<double> tolerance;  // relative, for floating point

  // These are not stored, and must be set before a build.
  std::shared_ptr<const LaunchData> launch;
  // Adds tests for the undefined behaviour that Oclgrind misses. Any thread may call it.
  std::function<std::string(const std::string& source)> add_run_time_checks;

  bool operator==(const ResultCheck& other) const {
    return std::tie(launch_file, reference_device, reference_options, tolerance) ==
           std::tie(other.launch_file, other.reference_device, other.reference_options, other.tolerance);
  }
};

}  // namespace clshrink::oracle
