#include "oracle/capture_layer/data.h"

#include <atomic>
#include <cstring>
#include <mutex>
#include <nlohmann/json.hpp>

#include "oracle/capture_layer/files.h"
#include "oracle/capture_layer/protocol.h"

namespace clshrink::oracle::capture {
namespace {

struct Wanted {
  unsigned long max_bytes = 0, number = 0;
  char kernel[256] = "";
};

// Read when the layer is loaded, since the program may change its environment.
const Wanted wanted = [] {
  Wanted read;
  if (const char* text = std::getenv(data_variable))
    std::sscanf(text, "%lu %lu %255s", &read.max_bytes, &read.number, read.kernel);
  return read;
}();

// To wait for a queue that waits for one of these would hang the program.
std::atomic<int> pending_user_events = 0;

cl_event create_user_event(cl_context context, cl_int* error) {
  cl_event event = driver.clCreateUserEvent(context, error);
  if (event != nullptr) ++pending_user_events;
  return event;
}

cl_int set_user_event_status(cl_event event, cl_int state) {
  const cl_int status = driver.clSetUserEventStatus(event, state);
  if (status == CL_SUCCESS) --pending_user_events;
  return status;
}

unsigned long count_launch(const std::filesystem::path& folder) {
  static auto& counts = *new std::map<std::string, unsigned long>;  // other threads go on while the program exits
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return ++counts[folder];
}

// By way of a copy, since the host may have no access to the buffer itself.
std::string contents_of(const Argument& argument, cl_command_queue queue, std::span<const cl_event> events) {
  cl_mem buffer = nullptr;
  std::memcpy(&buffer, argument.value.data(), sizeof(cl_mem));
  auto* context = query_value<cl_context>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  cl_mem copy = driver.clCreateBuffer(context, CL_MEM_READ_WRITE, argument.bytes, nullptr, nullptr);
  std::string bytes(argument.bytes, '\0');
  cl_event copied = nullptr;
  cl_int status =
      driver.clEnqueueCopyBuffer(queue, buffer, copy, 0, 0, bytes.size(), static_cast<cl_uint>(events.size()),
                                 events.empty() ? nullptr : events.data(), &copied);
  if (status == CL_SUCCESS) {
    status = driver.clEnqueueReadBuffer(queue, copy, CL_TRUE, 0, bytes.size(), bytes.data(), 1, &copied, nullptr);
    driver.clReleaseEvent(copied);
  }
  driver.clReleaseMemObject(copy);
  if (status != CL_SUCCESS) throw std::runtime_error("a buffer cannot be read: status " + std::to_string(status));
  return bytes;
}

}  // namespace

bool wants_data() { return wanted.number > 0; }

void hook_user_events(cl_icd_dispatch& table) {
  table.clCreateUserEvent = create_user_event;
  table.clSetUserEventStatus = set_user_event_status;
}

void save_data_if_wanted(const std::filesystem::path& build_folder, const Enqueue& enqueue, cl_command_queue queue,
                         std::span<const cl_event> events) {
  const std::filesystem::path folder = build_folder / launches_folder / enqueue.kernel;
  if ((wanted.kernel[0] != '\0' && enqueue.kernel != wanted.kernel) || count_launch(folder) != wanted.number) return;
  if (pending_user_events > 0)
    throw std::runtime_error("the buffers of " + enqueue.kernel + " cannot be read while a user event is pending");
  std::filesystem::remove(folder / launch_file);  // so that it never stands beside another launch's data

  nlohmann::json launch{{"format", launch_format},
                        {"kernel", enqueue.kernel},
                        {"global_size", enqueue.global_size},
                        {"local_size", enqueue.local_size},
                        {"global_offset", enqueue.global_offset},
                        {"arguments", nlohmann::json::array()}};
  std::map<std::string, std::size_t> first_use;  // of each buffer
  std::uint64_t total = 0;
  for (const Argument& argument : enqueue.arguments) {
    const std::size_t index = launch["arguments"].size();
    nlohmann::json& saved =
        launch["arguments"].emplace_back(nlohmann::json{{"kind", argument.kind}, {"size", argument.bytes}});
    if (argument.kind != "buffer") continue;
    if (const auto [first, is_new] = first_use.try_emplace(argument.value, index); is_new) {
      total += argument.bytes;
    } else {
      saved["same_as"] = first->second;
    }
  }
  if (total > wanted.max_bytes) launch["unsaved_bytes"] = total;

  for (std::size_t index = 0; total <= wanted.max_bytes && index < enqueue.arguments.size(); ++index) {
    const Argument& argument = enqueue.arguments[index];
    const std::filesystem::path file = folder / (std::to_string(index) + ".bin");
    if (argument.kind == "value") replace_file(file, argument.value);
    if (argument.kind == "buffer" && first_use[argument.value] == index)
      replace_file(file, contents_of(argument, queue, events));
  }
  replace_file(folder / launch_file, launch.dump(2) + '\n');
}

}  // namespace clshrink::oracle::capture
