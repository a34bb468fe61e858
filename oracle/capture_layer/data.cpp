#include <algorithm>
#include <atomic>
#include <mutex>

#include "oracle/capture_layer/files.h"
#include "oracle/capture_layer/hooks.h"
#include "oracle/capture_layer/launch_json.h"
#include "oracle/capture_layer/objects.h"
#include "oracle/capture_layer/system.h"

namespace clshrink::oracle::capture {
namespace {

namespace fs = std::filesystem;

struct Wanted {
  unsigned long max_bytes = 0;
  long number = 0;
  char kernel[256] = "";
};

const Wanted wanted = [] {
  Wanted read;
  std::sscanf(setting(data_variable).c_str(), "%lu %ld %255s", &read.max_bytes, &read.number, read.kernel);
  return read;
}();

// A queue may be blocked on one of these user events. Waiting for that queue would then hang the program.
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

long count_launch(const fs::path& folder, long change) {
  static auto& counts = *new std::map<fs::path, long>;  // other threads go on while the program exits
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return counts[folder] += change;
}

// Gives a `sub_buffer` to each buffer that overlaps another. Each run of overlapping buffers gets a parent of its own,
// so that a replay needs no room for the rest of a large allocation.
void mark_overlaps(std::vector<Object>& objects) {
  std::vector<size_t> order;
  for (size_t index = 0; index < objects.size(); ++index)
    if (objects[index].allocation != 0 && !objects[index].argument.same_as) order.push_back(index);
  std::ranges::sort(order, {}, [&](size_t at) { return std::pair(objects[at].allocation, objects[at].offset); });
  for (auto first = order.begin(), last = first; first != order.end(); first = last) {
    const Object& start = objects[*first];
    std::uint64_t end = start.offset + 1;
    for (; last != order.end() && objects[*last].allocation == start.allocation && objects[*last].offset < end; ++last)
      end = std::max(end, objects[*last].offset + objects[*last].argument.size);
    if (last - first == 1) continue;
    for (const size_t index : std::span(first, last))
      objects[index].argument.sub_buffer = {*std::min_element(first, last), objects[index].offset - start.offset};
  }
}

// Without the contents of buffers and images.
LaunchData describe_launch(const Enqueue& enqueue) {
  std::vector<Object> objects;
  std::map<cl_mem, size_t> first_use;
  for (const Argument& given : enqueue.arguments) {
    Object object = object_with(handle_in(given.value))
                        .value_or(Object{{.kind = given.kind, .bytes = given.value, .size = given.bytes}});
    if (object.allocation != 0) {
      const auto [first, is_new] = first_use.try_emplace(handle_in(given.value), objects.size());
      if (is_new) object.argument.unset = unset_bytes_of(object);
      if (!is_new) object.argument.same_as = first->second;
    }
    objects.push_back(std::move(object));
  }
  mark_overlaps(objects);
  const auto widened = [](const auto& sizes) { return std::vector<std::uint64_t>(sizes.begin(), sizes.end()); };
  LaunchData launch{enqueue.kernel, widened(enqueue.global_size), widened(enqueue.local_size),
                    widened(enqueue.global_offset)};
  for (Object& object : objects) launch.arguments.push_back(std::move(object.argument));
  return launch;
}

bool has_own_memory(const oracle::Argument& argument) {
  return (argument.kind == "buffer" || argument.kind == "image") && !argument.same_as;
}

// By way of a copy, since the host may have no access to the object itself.
std::string contents_of(cl_mem memory, const oracle::Argument& argument, cl_command_queue queue,
                        std::span<const cl_event> events) {
  auto* context = query_value<cl_context>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  std::string bytes(argument.size, '\0');
  cl_int status = CL_SUCCESS;
  cl_mem copy = driver.clCreateBuffer(context, CL_MEM_READ_WRITE, bytes.size(), nullptr, &status);
  const auto count = static_cast<cl_uint>(events.size());
  const cl_event* earlier = events.empty() ? nullptr : events.data();
  cl_event copied = nullptr;
  // PoCL 3.1 crashes in a copy from an image of this type, whose pixels are simply the start of its buffer.
  const bool is_in_buffer = argument.image && argument.image->type == "image1d_buffer_t";
  if (is_in_buffer) memory = query_value<cl_mem>(driver.clGetImageInfo, memory, CL_IMAGE_BUFFER);
  if (copy && argument.image && !is_in_buffer) {
    const size_t origin[] = {0, 0, 0},
                 pixels[] = {argument.image->width, argument.image->height, argument.image->depth};
    status = driver.clEnqueueCopyImageToBuffer(queue, memory, copy, origin, pixels, 0, count, earlier, &copied);
  } else if (copy) {
    status = driver.clEnqueueCopyBuffer(queue, memory, copy, 0, 0, bytes.size(), count, earlier, &copied);
  }
  if (status == CL_SUCCESS) {
    status = driver.clEnqueueReadBuffer(queue, copy, CL_TRUE, 0, bytes.size(), bytes.data(), 1, &copied, nullptr);
    driver.clReleaseEvent(copied);
  }
  if (copy) driver.clReleaseMemObject(copy);
  if (status != CL_SUCCESS)
    throw std::runtime_error("the driver could not copy its data, and returned " + std::to_string(status));
  // Bytes that were never written hold whatever used that memory before, which may be private.
  for (const auto& [offset, size] : argument.unset) bytes.replace(offset, size, size, '\0');
  return bytes;
}

void remove_saved_launch(const fs::path& folder) {
  fs::remove(folder / launch_file);  // first, so that it never stands beside another launch's data
  for (const fs::path& file : fs::directory_iterator(folder))
    if (file.extension() == ".bin") fs::remove(file);
}

// Throws with a reason that completes "the launch cannot be replayed:".
void save_bytes(const fs::path& folder, const LaunchData& launch, const Enqueue& enqueue, cl_command_queue queue,
                std::span<const cl_event> events) {
  if (pending_user_events > 0)
    throw std::runtime_error("a user event was pending, so waiting for its data could have hung the program");
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    const oracle::Argument& argument = launch.arguments[index];
    const fs::path file = folder / launch_data_file(index);
    if (argument.kind == "value") replace_file(file, argument.bytes);
    if (has_own_memory(argument))
      replace_file(file, contents_of(handle_in(enqueue.arguments[index].value), argument, queue, events));
  }
}

}  // namespace

bool wants_data() { return wanted.number > 0; }

void hook_user_events(cl_icd_dispatch& table) {
  table.clCreateUserEvent = create_user_event;
  table.clSetUserEventStatus = set_user_event_status;
}

void save_data_if_wanted(const fs::path& build_folder, const Enqueue& enqueue, cl_command_queue queue,
                         std::span<const cl_event> events) {
  const fs::path folder = build_folder / launches_folder / enqueue.kernel;
  if ((wanted.kernel[0] != '\0' && enqueue.kernel != wanted.kernel) || count_launch(folder, 1) != wanted.number) return;
  fs::create_directories(folder);
  const FolderLock lock(folder);  // other processes of the program may launch the same kernel
  remove_saved_launch(folder);

  const LaunchData launch = describe_launch(enqueue);
  nlohmann::json json = launch_json(launch);
  std::uint64_t total = 0;
  for (const oracle::Argument& argument : launch.arguments) total += has_own_memory(argument) ? argument.size : 0;
  if (total > wanted.max_bytes) json["unsaved_bytes"] = total;
  try {
    if (total <= wanted.max_bytes) save_bytes(folder, launch, enqueue, queue, events);
  } catch (const std::exception& error) {
    remove_saved_launch(folder);  // the program may need the room on the disk
    json["unsaved_because"] = error.what();
  }
  replace_file(folder / launch_file, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

void uncount_refused_launch(const fs::path& build_folder, const Enqueue& enqueue) {
  count_launch(build_folder / launches_folder / enqueue.kernel, -1);
}

}  // namespace clshrink::oracle::capture
