// What the command line of nvcc, NVRTC, hipcc or Clang means for our own Clang.
#pragma once

#include <string>
#include <vector>

#include "passes/edit/options.h"

namespace clshrink::passes {

bool names_cuda(const std::vector<std::string>& command);
bool names_hip(const std::vector<std::string>& command);
bool builds_host_code(const Options& options);

// For Clang's driver. They parse the device's side, and add no header of their own accord.
std::vector<std::string> cuda_arguments(const Options& options);
std::vector<std::string> hip_arguments(const Options& options);

}  // namespace clshrink::passes
