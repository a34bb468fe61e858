// The calls that lead to a context. One that fails is stored as the build of an empty kernel, which is how a worker can
// try it again.
#include <mutex>
#include <utility>

#include "oracle/capture_layer/hooks.h"
#include "oracle/capture_layer/protocol.h"

namespace clshrink::oracle::capture {

namespace {

using Notify = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

// Programs ask each platform for a GPU to learn whether it has one. So "no such device" counts as a failure only until
// some platform returns a device.
struct DeviceSearch {
  std::mutex mutex;
  bool has_found_one = false;
  std::vector<std::filesystem::path> refusals;
};
DeviceSearch& search = *new DeviceSearch;  // never destroyed: other threads go on calling while the program exits

Call start_set_up(const char* function, DeviceInfo device) {
  return start_build({.sources = {.files = {{kernel_file, empty_kernel}}}, .device = std::move(device)}, function);
}

void note_found_device() {
  const std::lock_guard lock(search.mutex);
  search.has_found_one = true;
  for (const auto& folder : std::exchange(search.refusals, {})) discard(folder, CL_DEVICE_NOT_FOUND);
}

cl_int get_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  const cl_int status = driver.clGetPlatformIDs(room, platforms, count);
  if (status != CL_SUCCESS && status != CL_INVALID_VALUE)
    guarded([&] { finish_call(start_set_up(platforms_call, {}), status); });
  return status;
}

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices, cl_uint* count) {
  std::optional<Call> call;
  guarded([&] {
    DeviceInfo wanted = facts_of(platform);
    if (type == CL_DEVICE_TYPE_GPU || type == CL_DEVICE_TYPE_CPU)
      wanted["type"] = type == CL_DEVICE_TYPE_GPU ? "GPU" : "CPU";
    call = start_set_up(devices_call, wanted);
  });
  const cl_int status = driver.clGetDeviceIDs(platform, type, room, devices, count);
  guarded([&] {
    if (status == CL_SUCCESS) note_found_device();
    if (!call) return;
    const std::lock_guard lock(search.mutex);
    const bool is_harmless = status == CL_INVALID_VALUE || status == CL_INVALID_DEVICE_TYPE ||
                             (status == CL_DEVICE_NOT_FOUND && search.has_found_one);
    finish_call(*call, is_harmless ? CL_SUCCESS : status);
    if (status == CL_DEVICE_NOT_FOUND && !is_harmless) search.refusals.push_back(call->folder);
  });
  return status;
}

template <typename Describe, typename Create>
cl_context watch(Describe describe, Create create, const Status& status) {
  std::optional<Call> call;
  guarded([&] { call = start_set_up(context_call, describe()); });
  cl_context context = create();
  if (context) guarded(note_found_device);
  // Programs ask for a GPU to learn whether there is one.
  if (call) guarded([&] { finish_call(*call, status.value() == CL_DEVICE_NOT_FOUND ? CL_SUCCESS : status.value()); });
  return context;
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          Notify notify, void* data, cl_int* error) {
  const Status status(error);
  return watch([&] { return count && devices ? facts_of(devices[0]) : DeviceInfo{}; },
               [&] { return driver.clCreateContext(properties, count, devices, notify, data, status.place()); },
               status);
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type, Notify notify,
                                    void* data, cl_int* error) {
  const auto describe = [&] {
    for (const cl_context_properties* property = properties; property && *property; property += 2) {
      if (*property == CL_CONTEXT_PLATFORM) return facts_of(reinterpret_cast<cl_platform_id>(property[1]));
    }
    return DeviceInfo{};
  };
  const Status status(error);
  return watch(
      describe, [&] { return driver.clCreateContextFromType(properties, type, notify, data, status.place()); }, status);
}

}  // namespace

void hook_contexts(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = get_platforms;
  table.clGetDeviceIDs = get_devices;
  table.clCreateContext = create_context;
  table.clCreateContextFromType = create_context_from_type;
}

DeviceInfo facts_of(cl_platform_id platform) {
  return {{"platform", query_text(driver.clGetPlatformInfo, platform, CL_PLATFORM_NAME)},
          {"platform_version", query_text(driver.clGetPlatformInfo, platform, CL_PLATFORM_VERSION)}};
}

DeviceInfo facts_of(cl_device_id device) {
  DeviceInfo facts = facts_of(query_value<cl_platform_id>(driver.clGetDeviceInfo, device, CL_DEVICE_PLATFORM));
  facts["device"] = query_text(driver.clGetDeviceInfo, device, CL_DEVICE_NAME);
  facts["vendor"] = query_text(driver.clGetDeviceInfo, device, CL_DEVICE_VENDOR);
  facts["device_version"] = query_text(driver.clGetDeviceInfo, device, CL_DEVICE_VERSION);
  facts["driver_version"] = query_text(driver.clGetDeviceInfo, device, CL_DRIVER_VERSION);
  const auto type = query_value<cl_device_type>(driver.clGetDeviceInfo, device, CL_DEVICE_TYPE);
  facts["type"] = type & CL_DEVICE_TYPE_GPU ? "GPU" : type & CL_DEVICE_TYPE_CPU ? "CPU" : "accelerator";
  return facts;
}

}  // namespace clshrink::oracle::capture
