#include "oracle/worker/opencl/run.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "oracle/worker/opencl/deadline.h"
#include "oracle/worker/opencl/driver.h"
#include "oracle/worker/opencl/given_arguments.h"

namespace clshrink::worker {
namespace {

using namespace std::chrono_literals;
using RunClock = std::chrono::steady_clock;

// Gives the nanoseconds that the kernel ran.
std::int64_t run_once(const Context& context, cl_command_queue queue, cl_kernel kernel, const Message& plan) {
  const Owned<cl_event> event = enqueue(context, queue, kernel, plan);
  const std::jthread watchdog(end_process_at_deadline, context, event.get(),
                              std::chrono::microseconds(plan.number("deadline")));
  wait_for(queue, event.get());
  const auto time_of = [&](cl_profiling_info when) {
    return static_cast<std::int64_t>(query_value<cl_ulong>(CL(clGetEventProfilingInfo), event.get(), when));
  };
  return time_of(CL_PROFILING_COMMAND_END) - time_of(CL_PROFILING_COMMAND_START);
}

}  // namespace

Message run(const Context& context, cl_program program, const Message& plan) {
  enter_stage("kernel");
  cl_int status = CL_SUCCESS;
  const Owned<cl_kernel> kernel(CL(clCreateKernel)(program, plan.text("kernel").c_str(), &status));
  check(status);
  const Owned<cl_command_queue> queue(
      CL(clCreateCommandQueue)(context.id, context.device, CL_QUEUE_PROFILING_ENABLE, &status));
  check(status);

  enter_stage("arguments");
  const GivenArguments arguments(context, kernel.get(), plan);
  enter_stage("launch");
  std::int64_t shortest = run_once(context, queue.get(), kernel.get(), plan);
  Message reply;
  for (std::string& bytes : arguments.read(queue.get())) reply.add("buffer", std::move(bytes));
  for (const auto end = RunClock::now() + 300ms; plan.number("timed") != 0 && RunClock::now() < end;) {
    const GivenArguments fresh(context, kernel.get(), plan);
    shortest = std::min(shortest, run_once(context, queue.get(), kernel.get(), plan));
  }
  return reply.add("run_time", shortest);
}

}  // namespace clshrink::worker
