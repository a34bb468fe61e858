// A context that fails is stored as the build of an empty kernel, which is how a worker can try it again.
#include "oracle/capture/hooks.h"
#include "oracle/capture/protocol.h"
#include "oracle/capture/record.h"
#include "oracle/target.h"

namespace clshrink::oracle::capture {

namespace {

using Notify = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

template <typename Describe, typename Create>
cl_context watch(Describe describe, Create create, const Status& status) {
  std::optional<Call> call;
  guarded([&] {
    call = start_build({.sources = {.files = {{kernel_file, empty_kernel}}}, .device = describe()}, context_call);
  });
  cl_context context = create();
  // Programs ask for a GPU to learn whether there is one.
  if (call) guarded([&] { finish_call(*call, status.value() == CL_DEVICE_NOT_FOUND ? CL_SUCCESS : status.value()); });
  return context;
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          Notify notify, void* data, cl_int* error) {
  const Status status(error);
  return watch([&] { return count && devices ? facts_of(devices[0]) : Facts{}; },
               [&] { return driver.clCreateContext(properties, count, devices, notify, data, status.place()); },
               status);
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type, Notify notify,
                                    void* data, cl_int* error) {
  const auto describe = [&] {
    for (const cl_context_properties* property = properties; property && *property; property += 2) {
      if (*property == CL_CONTEXT_PLATFORM) return facts_of(reinterpret_cast<cl_platform_id>(property[1]));
    }
    return Facts{};
  };
  const Status status(error);
  return watch(
      describe, [&] { return driver.clCreateContextFromType(properties, type, notify, data, status.place()); }, status);
}

}  // namespace

void hook_contexts(cl_icd_dispatch& table) {
  table.clCreateContext = create_context;
  table.clCreateContextFromType = create_context_from_type;
}

}  // namespace clshrink::oracle::capture
