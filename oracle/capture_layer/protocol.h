// What the capture layer and the readers of its folders agree on. docs/capture.md describes the files.
#pragma once

#include <string_view>

namespace clshrink::oracle::capture {

constexpr const char* layer_file = "libclshrink-capture.so";
constexpr const char* folder_variable = "CLSHRINK_CAPTURE_FOLDER";

constexpr const char* added_variables_variable = "CLSHRINK_CAPTURE_VARIABLES";  // names, with spaces between them

// The command that starts the worker, as a shell takes it. It is set for a Windows program only.
constexpr const char* worker_variable = "CLSHRINK_CAPTURE_WORKER";

// "BYTES NUMBER KERNEL": the most data to save of a launch, which launch of a kernel, from 1, and perhaps of which one.
constexpr const char* data_variable = "CLSHRINK_CAPTURE_DATA";

constexpr int launch_format = 2;
constexpr const char* launches_folder = "launches";  // with a folder for each kernel
constexpr const char* launch_file = "launch.json";

constexpr int record_format = 1;
constexpr const char* record_file = "capture.json";
constexpr const char* kernel_file = "kernel.cl";
// What that holds if the program failed before it had a kernel.
constexpr const char* empty_kernel = "kernel void empty(void) {}\n";

constexpr const char* platforms_call = "clGetPlatformIDs";
constexpr const char* devices_call = "clGetDeviceIDs";
constexpr const char* context_call = "clCreateContext";
constexpr const char* launch_call = "clEnqueueNDRangeKernel";

// These come before any kernel. One that fails is stored as the build of an empty kernel.
inline bool is_set_up_call(std::string_view call) {
  return call == platforms_call || call == devices_call || call == context_call;
}

}  // namespace clshrink::oracle::capture
