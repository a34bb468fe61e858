// Enqueues kernels on zeroed arguments.
#pragma once

#include <vector>

#include "oracle/worker/opencl/opencl.h"
#include "oracle/worker/protocol/message.h"

namespace clshrink::worker {

struct Context {
  cl_context id = nullptr;
  cl_device_id device = nullptr;
};

// With the plan's "global_size", "local_size" and "global_offset". These two throw Failed.
Owned<cl_event> enqueue(const Context& context, cl_command_queue queue, cl_kernel kernel, const Message& plan);
void wait_for(cl_command_queue queue, cl_event event);

// `plan` has "kernel", "global_size", "local_size", and "bytes of NAME" for parameters. Throws Failed.
void launch(const Context& context, const std::vector<Owned<cl_kernel>>& kernels, const Message& plan);

}  // namespace clshrink::worker
