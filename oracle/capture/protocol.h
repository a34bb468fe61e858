// What the capture layer and the readers of its folders agree on. docs/capture.md describes the files.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace clshrink::oracle::capture {

constexpr const char* kLayerFile = "libclshrink-capture.so";
constexpr const char* kFolderVariable = "CLSHRINK_CAPTURE_FOLDER";

constexpr int kFormat = 1;
constexpr const char* kRecordFile = "capture.json";
constexpr const char* kKernelFile = "kernel.cl";

constexpr const char* kContextCall = "clCreateContext";
constexpr const char* kLaunchCall = "clEnqueueNDRangeKernel";

// Only what drivers read is stored and replayed: the rest is private, and folders are passed between people.
inline bool is_driver_variable(std::string_view name) {
  static constexpr std::array kPrefixes{
      "AMD_", "CL_CONFIG_", "CLOVER_",   "CUDA_",          "GPU_",  "HSA_",  "IGC_",     "MESA_",
      "NEO",  "OCL_ICD_",   "OCLGRIND_", "OPENCL_VENDOR_", "POCL_", "ROCR_", "RUSTICL_", "OverrideDefaultFP64Settings"};
  static constexpr std::array kSecrets{"KEY", "PASSWORD", "SECRET", "TOKEN"};
  return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return name.starts_with(prefix); }) &&
         std::ranges::none_of(kSecrets, [&](const char* word) { return name.find(word) != std::string_view::npos; });
}

}  // namespace clshrink::oracle::capture
