// Runs a kernel on given data, and reads its buffers back.
#pragma once

#include "oracle/worker/opencl/launch.h"

namespace clshrink::worker {

// docs/remote.md has the fields. Throws Failed. A kernel that runs past its deadline ends the process.
Message run(const Context& context, cl_program program, const Message& plan);

}  // namespace clshrink::worker
