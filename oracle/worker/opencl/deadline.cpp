#include "oracle/worker/opencl/deadline.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>

#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

using namespace std::chrono_literals;
using std::chrono::microseconds;

// Many drivers leave an event at CL_SUBMITTED until its kernel has ended.
std::atomic<bool> driver_reports_running = false;

bool is_running(cl_event launch) {
  const bool running = query_value<cl_int>(CL(clGetEventInfo), launch, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_RUNNING;
  if (running) driver_reports_running = true;
  return running;
}

// False if `is_over` came first. A long gap is a pause of the whole job, in which the kernel did not run either.
bool has_waited(microseconds time, const auto& is_over) {
  using Clock = std::chrono::steady_clock;
  Clock::duration waited{};
  while (waited < time && !is_over()) {
    const auto before = Clock::now();
    std::this_thread::sleep_for(2ms);
    waited += std::min<Clock::duration>(Clock::now() - before, 100ms);
  }
  return !is_over();
}

// PoCL compiles at the launch, one kernel at a time. So when this build of an empty kernel returns, the launched kernel
// has been compiled.
void build_an_empty_kernel(const Context& context) {
  const char* source = "kernel void empty(void) {}\n";
  const Owned<cl_program> program(CL(clCreateProgramWithSource)(context.id, 1, &source, nullptr, nullptr));
  if (program && CL(clBuildProgram)(program.get(), 1, &context.device, "", nullptr, nullptr) == CL_SUCCESS)
    query_value<std::size_t>(CL(clGetProgramInfo), program.get(), CL_PROGRAM_BINARY_SIZES);
}

}  // namespace

void end_process_at_deadline(const std::stop_token& done, const Context& context, cl_event launch,
                             microseconds deadline) {
  const auto has_ended = [&] { return done.stop_requested(); };
  const auto has_started = [&] { return has_ended() || is_running(launch); };
  while (has_waited(deadline, has_started)) {
    if (driver_reports_running) continue;
    // The driver is still compiling, or never says that a kernel runs. On a GPU, a build may wait for the kernel.
    constexpr auto time_to_load_on_a_gpu = 10s;
    if ((query_value<cl_device_type>(CL(clGetDeviceInfo), context.device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0) {
      build_an_empty_kernel(context);
    } else {
      has_waited(time_to_load_on_a_gpu, has_started);
    }
    break;
  }
  if (!has_waited(deadline, has_ended)) return;
  write_stream(frame(Message().add("past_deadline", 1).encode()));
  std::_Exit(0);
}

}  // namespace clshrink::worker
