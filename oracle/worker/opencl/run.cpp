#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "oracle/worker/opencl/launch.h"
#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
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

// Ends the process if a kernel runs for too long, since no OpenCL call can stop one. Returns once `done` is requested.
// The time that a driver spends compiling at the launch does not count.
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

// Gives the nanoseconds that the kernel ran.
std::int64_t run_once(const Context& context, cl_command_queue queue, cl_kernel kernel, const Message& plan) {
  const Owned<cl_event> event = enqueue(context, queue, kernel, plan);
  const std::jthread watchdog(end_process_at_deadline, context, event.get(), microseconds(plan.number("deadline")));
  wait_for(queue, event.get());
  const auto time_of = [&](cl_profiling_info when) {
    return static_cast<std::int64_t>(query_value<cl_ulong>(CL(clGetEventProfilingInfo), event.get(), when));
  };
  return time_of(CL_PROFILING_COMMAND_END) - time_of(CL_PROFILING_COMMAND_START);
}

}  // namespace

Message run(const Context& context, cl_program program, const Message& plan) {
  enter_stage("kernel");
  const auto kernel = create(CL(clCreateKernel), program, plan.text("kernel").c_str());
  const auto queue = create(CL(clCreateCommandQueue), context.id, context.device, CL_QUEUE_PROFILING_ENABLE);

  enter_stage("arguments");
  const GivenArguments arguments(context, kernel.get(), plan);
  enter_stage("launch");
  std::int64_t shortest = run_once(context, queue.get(), kernel.get(), plan);
  Message reply;
  for (std::string& bytes : arguments.read(queue.get())) reply.add("buffer", std::move(bytes));
  for (const auto end = Clock::now() + 300ms; plan.number("timed") != 0 && Clock::now() < end;) {
    const GivenArguments fresh(context, kernel.get(), plan);
    shortest = std::min(shortest, run_once(context, queue.get(), kernel.get(), plan));
  }
  return reply.add("run_time", shortest);
}

}  // namespace clshrink::worker
