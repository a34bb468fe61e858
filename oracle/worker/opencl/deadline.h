// Ends the process if a kernel runs for too long, since no OpenCL call can stop one.
#pragma once

#include <chrono>
#include <stop_token>

#include "oracle/worker/opencl/launch.h"

namespace clshrink::worker {

// Returns once `done` is requested. The time that a driver spends compiling at the launch does not count.
void end_process_at_deadline(const std::stop_token& done, const Context& context, cl_event launch,
                             std::chrono::microseconds deadline);

}  // namespace clshrink::worker
