// A launch with its data as files: the folder that `capture --data` writes, or one of Oclgrind's simulation files.
#pragma once

#include "oracle/launch_data.h"
#include "passes/protocol/run_requests.h"
#include "reducer/storage/file_set.h"

namespace clshrink {

// The worker takes a launch in one message.
constexpr std::uint64_t max_launch_bytes = 200 << 20;

// `kernels` are those of the source. Throws BadInput, also for a launch that cannot be replayed.
oracle::LaunchData read_launch_file(const std::filesystem::path& file,
                                    const std::vector<passes::KernelFunction>& kernels);

// launch.json and its data, within `folder`.
FileSet launch_files(const oracle::LaunchData& launch, const std::string& folder);

// Of each kernel for which a captured build has one.
std::vector<std::filesystem::path> launch_files_in(const std::filesystem::path& captured_build);

// With the parameter's name, kind and layout, and no data.
oracle::Argument argument_for(const passes::KernelFunction::Parameter& parameter);

// Throws BadInput if there is none.
const passes::KernelFunction& kernel_named(const std::string& name, const std::vector<passes::KernelFunction>& kernels);

}  // namespace clshrink
