// Every call by which the host can write to a buffer or an image. kernels.cpp notes the writes of kernels.
#include <cstring>

#include "oracle/capture_layer/hooks.h"
#include "oracle/capture_layer/objects.h"

namespace clshrink::oracle::capture {
namespace {

using Queue = cl_command_queue;

cl_int write_buffer(Queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, auto... rest) {
  note_write(buffer, offset, size);
  return driver.clEnqueueWriteBuffer(queue, buffer, blocks, offset, size, rest...);
}

cl_int fill_buffer(Queue queue, cl_mem buffer, const void* pattern, size_t pattern_size, size_t offset, size_t size,
                   auto... rest) {
  note_write(buffer, offset, size);
  return driver.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, rest...);
}

cl_int copy_buffer(Queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t offset, size_t size, auto... rest) {
  note_write(to, offset, size);
  return driver.clEnqueueCopyBuffer(queue, from, to, from_offset, offset, size, rest...);
}

void* map_buffer(Queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset, size_t size,
                 auto... rest) {
  if (flags != CL_MAP_READ) note_write(buffer, offset, size);
  return driver.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, rest...);
}

cl_int run_native_kernel(Queue queue, void(CL_CALLBACK* function)(void*), void* arguments, size_t size, cl_uint count,
                         const cl_mem* memories, auto... rest) {
  for (cl_uint at = 0; memories && at < count; ++at) note_write(memories[at]);
  return driver.clEnqueueNativeKernel(queue, function, arguments, size, count, memories, rest...);
}

// A write to a rectangle counts as a write to the whole object.
template <auto call, typename Result>
Result write_rectangle(Queue queue, cl_mem to, auto... rest) {
  note_write(to);
  return (driver.*call)(queue, to, rest...);
}

template <auto call>
cl_int copy_rectangle(Queue queue, cl_mem from, cl_mem to, auto... rest) {
  note_write(to);
  return (driver.*call)(queue, from, to, rest...);
}

// The calls of an extension go straight to the driver.
void* find_extension(cl_platform_id platform, const char* name) {
  void* function = driver.clGetExtensionFunctionAddressForPlatform(platform, name);
  if (function && std::strstr(name, "CommandBuffer")) note_unseen_writes();
  return function;
}

}  // namespace

void hook_writes(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  table.clEnqueueWriteBuffer = write_buffer;
  table.clEnqueueFillBuffer = fill_buffer;
  table.clEnqueueCopyBuffer = copy_buffer;
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueNativeKernel = run_native_kernel;
  table.clEnqueueWriteBufferRect = write_rectangle<&Table::clEnqueueWriteBufferRect>;
  table.clEnqueueWriteImage = write_rectangle<&Table::clEnqueueWriteImage>;
  table.clEnqueueFillImage = write_rectangle<&Table::clEnqueueFillImage>;
  table.clEnqueueMapImage = write_rectangle<&Table::clEnqueueMapImage>;
  table.clEnqueueCopyBufferRect = copy_rectangle<&Table::clEnqueueCopyBufferRect>;
  table.clEnqueueCopyImage = copy_rectangle<&Table::clEnqueueCopyImage>;
  table.clEnqueueCopyImageToBuffer = copy_rectangle<&Table::clEnqueueCopyImageToBuffer>;
  table.clEnqueueCopyBufferToImage = copy_rectangle<&Table::clEnqueueCopyBufferToImage>;
  table.clGetExtensionFunctionAddressForPlatform = find_extension;
}

}  // namespace clshrink::oracle::capture
