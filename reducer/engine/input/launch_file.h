// A launch with its data as files: the folder that `capture --data` writes, or one of Oclgrind's simulation files.
#pragma once

#include "oracle/launch_data.h"
#include "passes/protocol/run_requests.h"
#include "reducer/support/storage/digest.h"
#include "reducer/support/storage/file_set.h"

namespace clshrink {

// The worker takes a launch in one message, of at most 256 MB.
constexpr std::uint64_t max_launch_bytes = 250 << 20;

// `kernels` are those of the source. Throws BadInput, also for a launch that cannot be replayed.
oracle::LaunchData read_launch_file(const std::filesystem::path& file,
                                    const std::vector<passes::KernelFunction>& kernels);

// The same for each of the two kinds.
oracle::LaunchData read_sim_file(const std::filesystem::path& file, const std::vector<passes::KernelFunction>& kernels);
oracle::LaunchData read_captured_launch(const std::filesystem::path& file,
                                        const std::vector<passes::KernelFunction>& kernels);

// By its extension, in any letter case.
bool is_sim_file(const std::filesystem::path& file);
// Beside the file, or else as Oclgrind takes it: from the working directory. Throws BadInput.
std::filesystem::path source_of_sim_file(const std::filesystem::path& file);

// launch.json and its data, within `folder`.
FileSet launch_files(const oracle::LaunchData& launch, const std::string& folder);

bool is_same_launch(const oracle::LaunchData& one, const oracle::LaunchData& other);

// The digest of launch_files() equals that of the folder to which they are written, until a file is edited.
Digest digest_of_launch(const FileSet& files);
Digest digest_of_launch(const std::filesystem::path& folder);

// Of each kernel for which a captured build has one.
std::vector<std::filesystem::path> launch_files_in(const std::filesystem::path& captured_build);

// With the parameter's name, kind and layout, and no data.
oracle::Argument argument_for(const passes::KernelFunction::Parameter& parameter);

// Throws BadInput if there is no kernel of that name, or if no launch can give it its arguments.
const passes::KernelFunction& replayable_kernel(const std::string& name,
                                                const std::vector<passes::KernelFunction>& kernels);

// Throws BadInput: "the launch of KERNEL cannot be replayed: REASON."
[[noreturn]] void refuse_replay(const std::string& kernel, const std::string& reason);

}  // namespace clshrink
