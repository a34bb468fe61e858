// From the paths on the command line to the entries of a batch.
#pragma once

#include "reducer/batch/batch.h"
#include "reducer/commands/job_flags.h"

namespace clshrink::batch {

// A path is a kernel, a folder of kernels, a capture, a manifest or an earlier batch. One that cannot be read becomes
// an entry that is set aside. Throws BadInput only if no usable entry is left.
Batch gather(const std::vector<std::string>& paths, const JobFlags& flags, const std::filesystem::path& folder);

}  // namespace clshrink::batch
