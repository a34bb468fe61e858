// From the paths on the command line to the entries of a batch.
#pragma once

#include <functional>

#include "reducer/commands/batch/batch.h"

namespace clshrink::batch {

// What the command line says about how to build.
struct GivenSettings {
  std::function<std::vector<BuildSpec>(const std::filesystem::path& kernel)> specs_for;
  bool names_a_target = false;
  std::size_t drivers = 1;  // on which each kernel is built
};

// A path is a kernel, a folder of kernels, a capture, a manifest or an earlier batch. One that cannot be read becomes
// an entry that is set aside. Throws BadInput only if no usable entry is left, or the matrix is too large.
Batch gather(const std::vector<std::string>& paths, const GivenSettings& given, const std::filesystem::path& folder);

// --baseline: an earlier batch's folder, or a file of known failures.
// Gives each entry what the baseline knows of it. The baseline is only read. Throws BadInput.
void attach_baseline(Batch& batch, const std::filesystem::path& baseline);

// With its paths from the working directory, where they lie in it. So it is the same in another checkout.
Label portable(Label label);

}  // namespace clshrink::batch
