// What the command line of nvcc, NVRTC, hipcc or Clang means for our own Clang.
#pragma once

#include <string>
#include <vector>

#include "passes/edit/options.h"

namespace clshrink::passes {

// For Clang's driver. They parse the device's side unless told otherwise, and add no header of their own accord.
std::vector<std::string> cuda_arguments(const Options& options);
std::vector<std::string> hip_arguments(const Options& options);

}  // namespace clshrink::passes
