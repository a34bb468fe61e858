#include "oracle/worker/opencl/run.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "oracle/worker/opencl/driver.h"
#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

using namespace std::chrono_literals;
using RunClock = std::chrono::steady_clock;

// A kernel's arguments, as the plan gives them.
class GivenArguments {
 public:
  GivenArguments(const Context& context, cl_kernel kernel, const Message& plan) {
    for (const std::string& bytes : plan.all("argument")) {
      const Message& argument = given_.emplace_back(Message::decode(bytes));
      const auto index = static_cast<cl_uint>(memories_.size());
      memories_.push_back(memory_for(context, argument));
      const std::string kind = argument.text("kind");
      cl_int status = CL_SUCCESS;
      if (kind == "value") {
        status = CL(clSetKernelArg)(kernel, index, argument.text("bytes").size(), argument.text("bytes").data());
      } else if (kind == "local") {
        status = CL(clSetKernelArg)(kernel, index, static_cast<std::size_t>(argument.number("size")), nullptr);
      } else if (kind == "sampler") {
        cl_sampler sampler = CL(clCreateSampler)(context.id, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, nullptr);
        samplers_.emplace_back(sampler);
        status = CL(clSetKernelArg)(kernel, index, sizeof(cl_sampler), &sampler);
      } else {
        cl_mem memory = memories_.at(argument.has("same_as") ? argument.number("same_as") : index).get();
        status = CL(clSetKernelArg)(kernel, index, sizeof(cl_mem), &memory);
      }
      check(status);
    }
  }

  std::vector<std::string> read(cl_command_queue queue) const {
    std::vector<std::string> buffers;
    for (std::size_t index = 0; index < given_.size(); ++index) {
      cl_mem memory = memories_[index].get();
      std::string& bytes = buffers.emplace_back(memory != nullptr ? given_[index].text("bytes") : "");
      const auto side = static_cast<std::size_t>(given_[index].number("size"));
      const std::size_t origin[] = {0, 0, 0}, region[] = {side, side, 1};
      if (memory == nullptr) continue;
      check(
          side > 0
              ? CL(clEnqueueReadImage)(queue, memory, CL_TRUE, origin, region, 0, 0, bytes.data(), 0, nullptr, nullptr)
              : CL(clEnqueueReadBuffer)(queue, memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr));
    }
    return buffers;
  }

 private:
  static Owned<cl_mem> memory_for(const Context& context, const Message& argument) {
    std::string bytes = argument.text("bytes");
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> memory;
    if (argument.text("kind") == "image") {
      const auto side = static_cast<std::size_t>(argument.number("size"));
      const cl_image_format format{CL_RGBA, CL_FLOAT};
      const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, side, side};
      memory.reset(CL(clCreateImage)(context.id, CL_MEM_COPY_HOST_PTR, &format, &shape, bytes.data(), &status));
    } else if (argument.text("kind") == "buffer" && !argument.has("same_as")) {
      memory.reset(CL(clCreateBuffer)(context.id, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), &status));
    }
    check(status);
    return memory;
  }

  std::vector<Message> given_;
  std::vector<Owned<cl_mem>> memories_;
  std::vector<Owned<cl_sampler>> samplers_;
};

// No call can stop a kernel. The clock starts once it runs, since some drivers compile it first.
void end_process_at_deadline(const std::stop_token& done, cl_event event, std::chrono::microseconds deadline) {
  for (auto start = RunClock::now(); !done.stop_requested(); std::this_thread::sleep_for(2ms)) {
    if (query_value<cl_int>(CL(clGetEventInfo), event, CL_EVENT_COMMAND_EXECUTION_STATUS) != CL_RUNNING)
      start = RunClock::now();
    if (RunClock::now() - start < deadline) continue;
    write_stream(frame(Message().add("past_deadline", 1).encode()));
    std::_Exit(0);
  }
}

// Gives the nanoseconds that the kernel ran.
std::int64_t run_once(const Context& context, cl_command_queue queue, cl_kernel kernel, const Message& plan) {
  const Owned<cl_event> event = enqueue(context, queue, kernel, plan);
  const std::jthread watchdog(end_process_at_deadline, event.get(), std::chrono::microseconds(plan.number("deadline")));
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
  reply.add_all("buffer", arguments.read(queue.get()));
  for (const auto end = RunClock::now() + 300ms; plan.number("timed") != 0 && RunClock::now() < end;) {
    const GivenArguments fresh(context, kernel.get(), plan);
    shortest = std::min(shortest, run_once(context, queue.get(), kernel.get(), plan));
  }
  return reply.add("run_time", shortest);
}

}  // namespace clshrink::worker
