// What the capture layer and the readers of its folders agree on. docs/capture.md describes the files.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace clshrink::oracle::capture {

constexpr const char* layer_file = "libclshrink-capture.so";
constexpr const char* folder_variable = "CLSHRINK_CAPTURE_FOLDER";

constexpr int record_format = 1;
constexpr const char* record_file = "capture.json";
constexpr const char* kernel_file = "kernel.cl";

constexpr const char* context_call = "clCreateContext";
constexpr const char* launch_call = "clEnqueueNDRangeKernel";

// Only what drivers read is stored and replayed: the rest is private, and folders are passed between people.
inline bool is_driver_variable(std::string_view name) {
  static constexpr std::array prefixes{
      "AMD_", "CL_CONFIG_", "CLOVER_",   "CUDA_",          "GPU_",  "HSA_",  "IGC_",     "MESA_",
      "NEO",  "OCL_ICD_",   "OCLGRIND_", "OPENCL_VENDOR_", "POCL_", "ROCR_", "RUSTICL_", "OverrideDefaultFP64Settings"};
  static constexpr std::array secrets{"KEY", "PASSWORD", "SECRET", "TOKEN"};
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); }) &&
         std::ranges::none_of(secrets, [&](const char* word) { return name.find(word) != std::string_view::npos; });
}

}  // namespace clshrink::oracle::capture
