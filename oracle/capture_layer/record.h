// A build's folder, and the calls on it. All threads and processes of the program share the folders.
#pragma once

#include <cstdint>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "oracle/capture_layer/driver.h"
#include "oracle/capture_layer/sources.h"

namespace clshrink::oracle::capture {

struct Build {
  Sources sources;
  std::string options_as_given;
  std::optional<std::string> link_options;
  DeviceInfo device;
  size_t units = 1;  // how many compiled programs were joined in kernel.cl
};

struct Argument {
  std::string name;  // empty if the driver does not tell
  std::string kind;  // "buffer", "image", "sampler", "local", "value" or "svm"
  std::uint64_t bytes = 0;
  std::string value;  // as the program gave it; for a buffer, an image or a sampler, its handle
};

struct Enqueue {
  std::string kernel;
  std::vector<size_t> global_size, local_size;
  std::vector<Argument> arguments;
  std::vector<size_t> global_offset;
};

// A call to the driver. It is on disk from before it starts, so one that is never finished is seen as a failure.
struct Call {
  std::filesystem::path folder;
  std::string id;
};

// Stores the build, unless an equal one is stored, and starts the call that makes it.
Call start_build(const Build& build, const std::string& function);
Call start_call(const std::filesystem::path& folder, const std::string& function,
                const std::optional<Enqueue>& enqueue = {});
// Only a build's first failure is kept: the others follow from it.
void finish_call(const Call& call, cl_int status, const std::string& log = "");

// Removes a build's folder, unless it holds a failure other than `harmless`, or a call that has not ended.
void discard(const std::filesystem::path& folder, cl_int harmless = CL_SUCCESS);

// A fault in our bookkeeping, such as a full disk, must not change what the program does.
template <typename Action>
void guarded(Action action) noexcept {
  try {
    action();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clshrink capture: a call was not saved: %s\n", error.what());
  }
}

}  // namespace clshrink::oracle::capture
