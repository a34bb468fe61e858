// OpenCL, loaded when first called: the worker also serves machines that have only an offline compiler.
#pragma once

#include <memory>
#include <type_traits>
#include <vector>

#include "oracle/worker/opencl/query.h"
#include "oracle/worker/protocol/message.h"

namespace clshrink::worker {

void* opencl_function(const char* name);  // throws Unavailable

#define CL(name) reinterpret_cast<decltype(&(name))>(opencl_function(#name))

struct Release {
  void operator()(cl_program program) const { CL(clReleaseProgram)(program); }
  void operator()(cl_kernel kernel) const { CL(clReleaseKernel)(kernel); }
  void operator()(cl_mem memory) const { CL(clReleaseMemObject)(memory); }
  void operator()(cl_event event) const { CL(clReleaseEvent)(event); }
  void operator()(cl_sampler sampler) const { CL(clReleaseSampler)(sampler); }
  void operator()(cl_command_queue queue) const { CL(clReleaseCommandQueue)(queue); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// The devices of every installed driver.
struct Device {
  int index = 0;
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
};

std::vector<Device> all_devices();

// By the request's "device", an index or part of a name, and its "like ..." facts.
// Throws Unavailable, with the devices that exist.
Device choose_device(const Message& request);

// One field, "facts", which holds a message.
Message describe(const Device& device);

}  // namespace clshrink::worker
