#include "oracle/capture_layer/objects.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "oracle/capture_layer/hooks.h"
#include "oracle/worker/opencl/constant_names.h"

namespace clshrink::oracle::capture {
namespace {

using worker::name_of_constant;

// The start of each range, by its end.
using Ranges = std::map<std::uint64_t, std::uint64_t>;

// A driver gives a freed handle to a new object, which then replaces the entry.
struct KnownObjects {
  std::mutex mutex;
  std::map<const void*, Object> by_handle;
  std::map<std::uint64_t, Ranges> unset;  // by allocation
  std::uint64_t allocations = 0;
  bool has_unseen_writes = false;
};
KnownObjects& known = *new KnownObjects;  // never destroyed: other threads go on calling while the program exits

template <typename Value>
Value fact_of(cl_mem memory, cl_mem_info fact) {
  return query_value<Value>(driver.clGetMemObjectInfo, memory, fact);
}

oracle::Argument describe_buffer(cl_mem buffer) {
  return {.kind = "buffer", .size = fact_of<size_t>(buffer, CL_MEM_SIZE)};
}

oracle::Argument describe_image(cl_mem handle) {
  const auto count = [&](cl_image_info fact) {
    return std::max<size_t>(1, query_value<size_t>(driver.clGetImageInfo, handle, fact));
  };
  const auto type = fact_of<cl_mem_object_type>(handle, CL_MEM_TYPE);
  const auto format = query_value<cl_image_format>(driver.clGetImageInfo, handle, CL_IMAGE_FORMAT);
  Image image{name_of_constant(type), name_of_constant(format.image_channel_order),
              name_of_constant(format.image_channel_data_type), count(CL_IMAGE_WIDTH)};
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) image.height = count(CL_IMAGE_ARRAY_SIZE);
  if (!image.type.starts_with("image1d")) image.height = count(CL_IMAGE_HEIGHT);
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) image.depth = count(CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE3D) image.depth = count(CL_IMAGE_DEPTH);
  return {
      .kind = "image", .size = image.width * image.height * image.depth * count(CL_IMAGE_ELEMENT_SIZE), .image = image};
}

void remember_memory(cl_mem memory, oracle::Argument argument) {
  const auto flags = fact_of<cl_mem_flags>(memory, CL_MEM_FLAGS);
  if (flags & CL_MEM_READ_ONLY) argument.access = Access::read_only;
  if (flags & CL_MEM_WRITE_ONLY) argument.access = Access::write_only;
  cl_mem parent = fact_of<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (!parent && argument.image) parent = query_value<cl_mem>(driver.clGetImageInfo, memory, CL_IMAGE_BUFFER);
  Object object{std::move(argument), 0, fact_of<size_t>(memory, CL_MEM_OFFSET)};

  const std::lock_guard lock(known.mutex);
  if (const auto whole = known.by_handle.find(parent); whole != known.by_handle.end()) {
    object.allocation = whole->second.allocation;
    object.offset += whole->second.offset;
  } else {
    object.allocation = ++known.allocations;
    if (!parent && !(flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) && !known.has_unseen_writes)
      known.unset[object.allocation] = {{object.argument.size, 0}};
  }
  known.by_handle[memory] = std::move(object);
}

template <auto create, auto describe, typename... Arguments>
cl_mem create_memory(Arguments... arguments) {
  cl_mem memory = (driver.*create)(arguments...);
  if (memory) guarded([&] { remember_memory(memory, describe(memory)); });
  return memory;
}

// Properties can import the memory of another API, with its contents.
template <auto create, auto describe, typename... Arguments>
cl_mem create_with_properties(cl_context context, const cl_mem_properties* properties, Arguments... arguments) {
  cl_mem memory = create_memory<create, describe>(context, properties, arguments...);
  if (properties && *properties) note_write(memory);
  return memory;
}

template <auto create, typename... Arguments>
cl_sampler create_sampler(Arguments... arguments) {
  cl_sampler handle = (driver.*create)(arguments...);
  if (!handle) return handle;
  guarded([&] {
    const auto setting = [&](cl_sampler_info name) {
      return query_value<cl_uint>(driver.clGetSamplerInfo, handle, name);
    };
    const Sampler sampler{setting(CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE,
                          name_of_constant(setting(CL_SAMPLER_ADDRESSING_MODE)),
                          name_of_constant(setting(CL_SAMPLER_FILTER_MODE))};
    const std::lock_guard lock(known.mutex);
    known.by_handle[handle] = {{.kind = "sampler", .sampler = sampler}};
  });
  return handle;
}

}  // namespace

cl_mem handle_in(std::string_view value) {
  cl_mem handle = nullptr;
  if (value.size() == sizeof(cl_mem)) std::memcpy(&handle, value.data(), value.size());
  return handle;
}

std::optional<Object> object_with(const void* handle) {
  const std::lock_guard lock(known.mutex);
  const auto found = known.by_handle.find(handle);
  return found == known.by_handle.end() ? std::nullopt : std::optional(found->second);
}

std::vector<ByteRange> unset_bytes_of(const Object& object) {
  const std::lock_guard lock(known.mutex);
  const auto ranges = known.unset.find(object.allocation);
  if (ranges == known.unset.end()) return {};
  std::vector<ByteRange> unset;
  for (const auto& [end, begin] : ranges->second) {
    const std::uint64_t from = std::max(begin, object.offset), to = std::min(end, object.offset + object.argument.size);
    if (from < to) unset.push_back({from - object.offset, to - from});
  }
  // The rows of an image that lies in a buffer may have gaps, so the buffer's ranges say nothing of its pixels.
  if (object.argument.image && unset != std::vector<ByteRange>{{0, object.argument.size}}) return {};
  return unset;
}

void note_write(cl_mem memory, std::uint64_t offset, std::uint64_t size) {
  guarded([&] {
    const std::lock_guard lock(known.mutex);
    const auto found = known.by_handle.find(memory);
    if (found == known.by_handle.end() || !known.unset.contains(found->second.allocation)) return;
    const Object& object = found->second;
    Ranges& unset = known.unset[object.allocation];
    if (object.argument.image) unset.clear();
    const std::uint64_t from = object.offset + offset, to = from + std::min(size, object.argument.size - offset);
    for (auto range = unset.upper_bound(from); range != unset.end() && range->second < to;) {
      const auto [end, begin] = *range;
      range = unset.erase(range);
      if (begin < from) unset[from] = begin;
      if (to < end) unset[end] = to;
    }
    if (unset.empty()) known.unset.erase(object.allocation);
  });
}

void note_unseen_writes() {
  const std::lock_guard lock(known.mutex);
  known.has_unseen_writes = true;
  known.unset.clear();
}

void hook_objects(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  table.clCreateBuffer = create_memory<&Table::clCreateBuffer, describe_buffer>;
  table.clCreateSubBuffer = create_memory<&Table::clCreateSubBuffer, describe_buffer>;
  table.clCreateBufferWithProperties = create_with_properties<&Table::clCreateBufferWithProperties, describe_buffer>;
  table.clCreateImage = create_memory<&Table::clCreateImage, describe_image>;
  table.clCreateImage2D = create_memory<&Table::clCreateImage2D, describe_image>;
  table.clCreateImage3D = create_memory<&Table::clCreateImage3D, describe_image>;
  table.clCreateImageWithProperties = create_with_properties<&Table::clCreateImageWithProperties, describe_image>;
  table.clCreateSampler = create_sampler<&Table::clCreateSampler>;
  table.clCreateSamplerWithProperties = create_sampler<&Table::clCreateSamplerWithProperties>;
}

}  // namespace clshrink::oracle::capture
