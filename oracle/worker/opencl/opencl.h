// OpenCL, loaded when first called: the worker also serves machines that have only an offline compiler.
#pragma once

#include <memory>
#include <type_traits>

#include "oracle/worker/opencl/query.h"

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

}  // namespace clshrink::worker
