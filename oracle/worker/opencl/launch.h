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

// `plan` has "kernel", "global_size", "local_size", and "bytes of NAME" for parameters. Throws Failed.
void launch(const Context& context, const std::vector<Owned<cl_kernel>>& kernels, const Message& plan);

}  // namespace clshrink::worker
