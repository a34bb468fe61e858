// Kernel creation and launches, at which some drivers generate their code or find that it does not fit.
#include <unistd.h>

#include <mutex>
#include <utility>

#include "oracle/capture_layer/hooks.h"
#include "oracle/capture_layer/objects.h"
#include "oracle/capture_layer/protocol.h"
#include "oracle/capture_layer/system.h"

namespace clshrink::oracle::capture {

namespace {

struct Kernel {
  cl_program program = nullptr;
  std::string name;
  std::map<cl_uint, Argument> arguments;
};

struct Objects {
  std::mutex mutex;
  std::map<cl_kernel, Kernel> kernels;
  std::map<cl_event, std::pair<pid_t, Call>> running;  // launches that were accepted and have not ended
};
Objects& objects = *new Objects;  // never destroyed: other threads go on calling while the program exits

template <typename Create>
void watch_creation(cl_program program, const char* function, const std::string& name, Create create) {
  std::vector<Call> calls;
  guarded([&] {
    if (!is_first(program, function + name)) return;
    for (const auto& [device, folder] : folders_of(program)) calls.push_back(start_call(folder, function));
  });
  const cl_int status = create();
  // An unknown name is not a failure: programs call clCreateKernel to test whether a kernel exists.
  const bool drivers_fault = status != CL_INVALID_KERNEL_NAME && status != CL_INVALID_VALUE;
  for (const Call& call : calls) guarded([&] { finish_call(call, drivers_fault ? status : CL_SUCCESS); });
}

void remember(cl_kernel kernel, cl_program program) {
  guarded([&] {
    const std::string name = query_text(driver.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    const std::lock_guard lock(objects.mutex);
    objects.kernels[kernel] = {program, name};
  });
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* error) {
  const Status status(error);
  cl_kernel kernel = nullptr;
  watch_creation(program, "clCreateKernel", name ? name : "", [&] {
    kernel = driver.clCreateKernel(program, name, status.place());
    return status.value();
  });
  if (kernel) remember(kernel, program);
  return kernel;
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* wanted_count) {
  cl_uint own_count = 0;
  cl_uint* count = wanted_count ? wanted_count : &own_count;
  cl_int status = CL_SUCCESS;
  watch_creation(program, "clCreateKernelsInProgram", kernels ? "" : " count",
                 [&] { return status = driver.clCreateKernelsInProgram(program, room, kernels, count); });
  for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < *count; ++i) remember(kernels[i], program);
  return status;
}

cl_kernel clone_kernel(cl_kernel original, cl_int* error) {
  cl_kernel clone = driver.clCloneKernel(original, error);
  guarded([&] {
    const std::lock_guard lock(objects.mutex);
    objects.kernels[clone] = objects.kernels[original];
  });
  return clone;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const cl_int status = driver.clSetKernelArg(kernel, index, size, value);
  if (status != CL_SUCCESS) return status;
  guarded([&] {
    const std::string_view bytes(static_cast<const char*>(value), value ? size : 0);
    Argument argument{.kind = value ? "value" : "local", .bytes = size, .value = std::string(bytes)};
    if (const auto object = object_with(handle_in(bytes)))
      argument.kind = object->argument.kind, argument.bytes = object->argument.size;
    const std::lock_guard lock(objects.mutex);
    objects.kernels[kernel].arguments[index] = std::move(argument);
  });
  return status;
}

cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void* pointer) {
  guarded([&] {
    const std::lock_guard lock(objects.mutex);
    objects.kernels[kernel].arguments[index] = {.kind = "svm"};
  });
  return driver.clSetKernelArgSVMPointer(kernel, index, pointer);
}

// Adds the kernel's name and arguments. Gives the folder of its build for the queue's device, if there is one.
std::optional<std::filesystem::path> complete(Enqueue& enqueue, cl_command_queue queue, cl_kernel handle) {
  std::unique_lock lock(objects.mutex);
  const Kernel kernel = objects.kernels[handle];
  lock.unlock();

  const Folders folders = folders_of(kernel.program);
  auto folder = folders.find(query_value<cl_device_id>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE));
  if (folder == folders.end()) return std::nullopt;
  enqueue.kernel = kernel.name;
  for (const auto& [index, argument] : kernel.arguments) {
    enqueue.arguments.resize(index + 1);
    enqueue.arguments[index] = argument;
    enqueue.arguments[index].name = query_text(driver.clGetKernelArgInfo, handle, index, CL_KERNEL_ARG_NAME);
  }
  return folder->second;
}

// Nothing for a launch that is like an earlier one and had the same status: a program can make millions.
std::optional<Call> start_launch(cl_command_queue queue, cl_kernel handle, Enqueue enqueue, cl_int status) {
  std::unique_lock lock(objects.mutex);
  const Kernel& known = objects.kernels[handle];
  std::string kind = known.name + " " + std::to_string(status);
  for (const size_t size : enqueue.local_size) kind += " " + std::to_string(size);
  if (!is_first(known.program, kind)) return std::nullopt;
  lock.unlock();
  const auto folder = complete(enqueue, queue, handle);
  return folder ? std::optional(start_call(*folder, launch_call, enqueue)) : std::nullopt;
}

std::string launch_mistake(cl_command_queue queue, cl_kernel kernel, const Enqueue& enqueue, cl_int status) {
  if (status != CL_INVALID_KERNEL_ARGS) {
    const auto device = query_value<cl_device_id>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    const auto limits = worker::query_limits(driver.clGetDeviceInfo, driver.clGetKernelWorkGroupInfo, device, kernel);
    return worker::size_mistake(enqueue.global_size, enqueue.local_size, limits);
  }
  const auto count = query_value<cl_uint>(driver.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  std::string unset;
  const std::lock_guard lock(objects.mutex);
  for (cl_uint index = 0; index < count; ++index)
    if (!objects.kernels[kernel].arguments.contains(index))
      unset += (unset.empty() ? "" : ", ") + std::to_string(index);
  return unset.empty() ? "" : "of its " + std::to_string(count) + " arguments, the program has not set index " + unset;
}

void end_launch(cl_event event, cl_int state, void* /*data*/) {
  guarded([&] {
    // PoCL 7 calls back with success for a kernel that it could not compile.
    state = std::min(state, query_value<cl_int>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS));
    // Held throughout, so that the program's exit waits until the record is written.
    const std::lock_guard lock(objects.mutex);
    const auto launch = objects.running.find(event);
    if (launch == objects.running.end()) return;
    finish_call(launch->second.second, std::min(state, 0));
    objects.running.erase(launch);
  });
}

// A program may exit without waiting for its kernels, which is not a failure.
void end_launches_at_exit() {
  guarded([] {
    for (const auto& [event, launch] : std::exchange(objects.running, {})) {
      if (launch.first == getpid()) finish_call(launch.second, CL_SUCCESS);
    }
  });
}

// PoCL generates code on a thread of its own after the enqueue has returned, so a launch lasts until its event ends.
void finish_with_event(const Call& call, cl_event event) {
  if (is_polled) driver.clRetainEvent(event);
  {
    const std::lock_guard lock(objects.mutex);
    objects.running[event] = {getpid(), call};
  }
  if (!is_polled && driver.clSetEventCallback(event, CL_COMPLETE, end_launch, nullptr) != CL_SUCCESS)
    end_launch(event, CL_COMPLETE, nullptr);
}

// The layer cannot see what a kernel does, so it assumes that the kernel writes all that it may.
void note_writes_of(cl_kernel kernel) {
  const std::lock_guard lock(objects.mutex);
  for (const auto& [index, argument] : objects.kernels[kernel].arguments) {
    const auto object = object_with(handle_in(argument.value));
    if (object && object->argument.access != Access::read_only) note_write(handle_in(argument.value));
  }
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                      const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* wait_for,
                      cl_event* wanted_event) {
  const auto sizes = [&](const size_t* first) {
    return std::vector(first, first + (first && dimensions <= 3 ? dimensions : 0));
  };
  const Enqueue enqueue{.global_size = sizes(global), .local_size = sizes(local), .global_offset = sizes(offset)};
  Enqueue whole = enqueue;
  std::optional<std::filesystem::path> data_folder;
  guarded([&] {
    if (wants_data()) data_folder = complete(whole, queue, kernel);
    if (data_folder) save_data_if_wanted(*data_folder, whole, queue, {wait_for, wait_for ? wait_count : 0});
  });
  const auto start = [&](cl_int status) { return start_launch(queue, kernel, enqueue, status); };
  std::optional<Call> call;
  guarded([&] { call = start(CL_SUCCESS); });

  cl_event own_event = nullptr;
  cl_event* event = call && !wanted_event ? &own_event : wanted_event;
  const cl_int status =
      driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count, wait_for, event);
  guarded([&] {
    if (status == CL_SUCCESS && wants_data()) note_writes_of(kernel);
    if (status != CL_SUCCESS && data_folder) uncount_refused_launch(*data_folder, whole);
    if (!call && status != CL_SUCCESS) call = start(status);
    if (!call) return;
    if (worker::is_launch_mistake(status))
      return finish_call(*call, status, launch_mistake(queue, kernel, enqueue, status));
    if (status != CL_SUCCESS || !*event) return finish_call(*call, status);
    finish_with_event(*call, *event);
  });
  if (own_event) driver.clReleaseEvent(own_event);
  return status;
}

// The standard defines a task as this launch.
cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* wait_for,
                    cl_event* event) {
  const size_t one = 1;
  return enqueue_kernel(queue, kernel, 1, nullptr, &one, &one, wait_count, wait_for, event);
}

}  // namespace

void poll_launches() {
  guarded([] {
    const std::lock_guard lock(objects.mutex);
    for (auto launch = objects.running.begin(); launch != objects.running.end();) {
      const auto state = query_value<cl_int>(driver.clGetEventInfo, launch->first, CL_EVENT_COMMAND_EXECUTION_STATUS);
      if (state > CL_COMPLETE) {
        ++launch;
        continue;
      }
      const auto ended = objects.running.extract(launch++);
      driver.clReleaseEvent(ended.key());
      finish_call(ended.mapped().second, state);
    }
  });
}

void hook_kernels(cl_icd_dispatch& table) {
  at_programs_exit(end_launches_at_exit, objects.mutex);
  hook_user_events(table);
  table.clCreateKernel = create_kernel;
  table.clCreateKernelsInProgram = create_kernels;
  table.clCloneKernel = clone_kernel;
  table.clSetKernelArg = set_argument;
  table.clSetKernelArgSVMPointer = set_svm_argument;
  table.clEnqueueNDRangeKernel = enqueue_kernel;
  table.clEnqueueTask = enqueue_task;
}

}  // namespace clshrink::oracle::capture
