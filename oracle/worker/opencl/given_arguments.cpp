#include <algorithm>

#include "oracle/worker/opencl/constant_names.h"
#include "oracle/worker/opencl/launch.h"

namespace clshrink::worker {
namespace {

std::size_t size_in(const Message& argument, std::string_view name) {
  return static_cast<std::size_t>(argument.number(name));
}

cl_mem_flags access_of(const Message& argument) {
  if (argument.has("read_only")) return CL_MEM_READ_ONLY;
  return argument.has("write_only") ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE;
}

// OpenCL wants a pointer to non-const, even for data that it only copies.
void* to_copy(std::string_view bytes) { return const_cast<char*>(bytes.data()); }

Owned<cl_mem> buffer_with(const Context& context, cl_mem_flags access, std::string_view bytes) {
  return create(CL(clCreateBuffer), context.id, access | CL_MEM_COPY_HOST_PTR, bytes.size(), to_copy(bytes));
}

std::string what_is(const Message& argument) {
  if (argument.has("image")) return "an image of " + argument.text("order") + " and " + argument.text("channel_type");
  if (argument.has("parent")) return "a sub-buffer at the offset " + argument.text("offset");
  return "of the kind " + argument.text("kind");
}

}  // namespace

GivenArguments::GivenArguments(const Context& context, cl_kernel kernel, const Message& plan)
    : context_(context), kernel_(kernel) {
  if (plan.has("has_sub_buffers")) create_parents(plan);
  for (const auto& [name, encoded] : plan.fields()) {
    if (name != "argument") continue;
    const Message argument = Message::decode(encoded);
    const auto index = static_cast<cl_uint>(memories_.size());
    try {
      set(index, argument);
    } catch (const Failed& failed) {
      throw Failed{failed.status, "the device refuses argument " + std::to_string(index) + ", which is " +
                                      what_is(argument) + ", with the status " + std::to_string(failed.status)};
    }
  }
}

void GivenArguments::create_parents(const Message& plan) try {
  std::map<std::int64_t, std::string> contents;
  for (const auto& [name, encoded] : plan.fields()) {
    const Message argument = name == "argument" ? Message::decode(encoded) : Message();
    if (!argument.has("parent")) continue;
    const SharedBytes part = argument.shared("bytes");
    std::string& whole = contents[argument.number("parent")];
    whole.resize(std::max(whole.size(), size_in(argument, "offset") + part.size()));
    whole.replace(size_in(argument, "offset"), part.size(), part);
  }
  for (const auto& [parent, bytes] : contents) parents_[parent] = buffer_with(context_, CL_MEM_READ_WRITE, bytes);
} catch (const Failed& failed) {
  throw Failed{failed.status,
               "the device refuses the parent of the sub-buffers, with the status " + std::to_string(failed.status)};
}

void GivenArguments::set(cl_uint index, const Message& argument) {
  const std::string kind = argument.text("kind");
  memories_.emplace_back();
  if (kind == "value") {
    const std::string bytes = argument.text("bytes");
    check(CL(clSetKernelArg)(kernel_, index, bytes.size(), bytes.data()));
  } else if (kind == "local") {
    check(CL(clSetKernelArg)(kernel_, index, size_in(argument, "size"), nullptr));
  } else if (kind == "sampler") {
    samplers_.push_back(create(CL(clCreateSampler), context_.id,
                               argument.number("normalised") != 0 ? CL_TRUE : CL_FALSE,
                               constant_named(argument.text("addressing")), constant_named(argument.text("filter"))));
    set_handle(kernel_, index, samplers_.back());
  } else {
    const bool is_repeated = argument.has("same_as");
    if (kind == "buffer" && !is_repeated) memories_.back() = buffer_for(argument);
    if (kind == "image" && !is_repeated) memories_.back() = image_for(argument);
    set_handle(kernel_, index, memories_.at(is_repeated ? size_in(argument, "same_as") : index).object);
  }
}

GivenArguments::Memory GivenArguments::buffer_for(const Message& argument) const {
  const SharedBytes bytes = argument.shared("bytes");
  const cl_buffer_region region{size_in(argument, "offset"), bytes.size()};
  if (!argument.has("parent")) return {buffer_with(context_, access_of(argument), bytes), region.size};
  cl_mem parent = parents_.at(argument.number("parent")).get();
  return {create(CL(clCreateSubBuffer), parent, access_of(argument), CL_BUFFER_CREATE_TYPE_REGION, &region),
          region.size};
}

GivenArguments::Memory GivenArguments::image_for(const Message& argument) {
  const SharedBytes bytes = argument.shared("bytes");
  const std::array pixels{size_in(argument, "width"), size_in(argument, "height"), size_in(argument, "depth")};
  const cl_image_format format{constant_named(argument.text("order")), constant_named(argument.text("channel_type"))};
  cl_image_desc shape{constant_named(argument.text("image")), pixels[0], pixels[1], pixels[2]};
  shape.image_array_size = shape.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? pixels[1] : pixels[2];
  const bool is_in_buffer = shape.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  if (is_in_buffer) {
    // The parents of sub-buffers have the indices of other arguments.
    const auto index = static_cast<std::int64_t>(memories_.size() - 1);
    shape.buffer = (parents_[index] = buffer_with(context_, access_of(argument), bytes)).get();
  }
  auto image = create(CL(clCreateImage), context_.id, access_of(argument) | (is_in_buffer ? 0 : CL_MEM_COPY_HOST_PTR),
                      &format, &shape, is_in_buffer ? nullptr : to_copy(bytes));
  return {std::move(image), bytes.size(), pixels};
}

std::vector<std::string> GivenArguments::read(cl_command_queue queue) const {
  std::vector<std::string> buffers;
  for (const auto& [object, size, pixels] : memories_) {
    char* bytes = buffers.emplace_back(size, '\0').data();
    const std::size_t origin[] = {0, 0, 0};
    if (pixels[0] > 0) {
      check(CL(clEnqueueReadImage)(queue, object.get(), CL_TRUE, origin, pixels.data(), 0, 0, bytes, 0, nullptr,
                                   nullptr));
    } else if (object) {
      check(CL(clEnqueueReadBuffer)(queue, object.get(), CL_TRUE, 0, size, bytes, 0, nullptr, nullptr));
    }
  }
  return buffers;
}

}  // namespace clshrink::worker
