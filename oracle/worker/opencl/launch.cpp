#include "oracle/worker/opencl/launch.h"

#include <algorithm>

#include "oracle/worker/opencl/constant_names.h"

namespace clshrink::worker {
namespace {

// For parameters whose size the plan does not give.
constexpr std::size_t usual_buffer_bytes = 16 << 20;
constexpr std::size_t usual_local_bytes = 1024;
constexpr std::size_t largest_value_bytes = 1024;

std::vector<std::size_t> sizes(const Message& plan, std::string_view name) {
  std::vector<std::size_t> result;
  for (const std::string& size : plan.all(name)) result.push_back(std::stoull(size));
  return result;
}

// Sets a kernel's arguments, and keeps them alive.
class Arguments {
 public:
  Arguments(const Context& context, cl_kernel kernel, const Message& plan) : context_(context), kernel_(kernel) {
    const auto count = query_value<cl_uint>(CL(clGetKernelInfo), kernel, CL_KERNEL_NUM_ARGS);
    for (cl_uint index = 0; index < count; ++index) {
      const std::string name = query_text(CL(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_NAME);
      set(index, static_cast<std::size_t>(plan.number("bytes of " + name)));
    }
  }

 private:
  void set(cl_uint index, std::size_t bytes) {
    const std::string type = query_text(CL(clGetKernelArgInfo), kernel_, index, CL_KERNEL_ARG_TYPE_NAME);
    const auto space = query_value<cl_kernel_arg_address_qualifier>(CL(clGetKernelArgInfo), kernel_, index,
                                                                    CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (type.starts_with("image") && constant_named(type) != 0) return set_image(index, constant_named(type));
    if (type == "sampler_t") return set_sampler(index);
    if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL) return set_buffer(index, bytes != 0 ? bytes : usual_buffer_bytes);
    if (space == CL_KERNEL_ARG_ADDRESS_CONSTANT) return set_buffer(index, bytes != 0 ? bytes : usual_local_bytes);
    if (space != CL_KERNEL_ARG_ADDRESS_LOCAL) return set_value(index);
    check(CL(clSetKernelArg)(kernel_, index, bytes != 0 ? bytes : usual_local_bytes, nullptr));
  }

  void set_buffer(cl_uint index, std::size_t bytes) {
    std::vector<char> zeros(bytes);
    memories_.push_back(create(CL(clCreateBuffer), context_.id, CL_MEM_COPY_HOST_PTR, bytes, zeros.data()));
    set_handle(kernel_, index, memories_.back());
  }

  void set_image(cl_uint index, cl_mem_object_type type) {
    constexpr std::size_t side = 16;
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    const cl_image_desc shape{type, side, side, side, side};
    std::vector<cl_float> zeros(4 * side * side * side);
    memories_.push_back(create(CL(clCreateImage), context_.id, CL_MEM_COPY_HOST_PTR, &format, &shape, zeros.data()));
    set_handle(kernel_, index, memories_.back());
  }

  void set_sampler(cl_uint index) {
    samplers_.push_back(create(CL(clCreateSampler), context_.id, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST));
    set_handle(kernel_, index, samplers_.back());
  }

  // OpenCL has no query for an argument's size, but rejects a wrong size, so sizes are tried in turn. The block of
  // zeros is large enough for a driver that does not check.
  void set_value(cl_uint index) {
    const std::vector<char> zeros(largest_value_bytes);
    for (std::size_t bytes = zeros.size(); bytes > 0; --bytes)
      if (CL(clSetKernelArg)(kernel_, index, bytes, zeros.data()) == CL_SUCCESS) return;
    throw Failed{CL_INVALID_ARG_SIZE};
  }

  Context context_;
  cl_kernel kernel_;
  std::vector<Owned<cl_mem>> memories_;
  std::vector<Owned<cl_sampler>> samplers_;
};

void launch_one(const Context& context, cl_kernel kernel, const Message& plan) {
  enter_stage("arguments");
  const auto queue = create(CL(clCreateCommandQueue), context.id, context.device, 0);
  const Arguments arguments(context, kernel, plan);

  enter_stage("launch");
  wait_for(queue.get(), enqueue(context, queue.get(), kernel, plan).get());
}

}  // namespace

Owned<cl_event> enqueue(const Context& context, cl_command_queue queue, cl_kernel kernel, const Message& plan) {
  std::vector<std::size_t> global = sizes(plan, "global_size"), local = sizes(plan, "local_size"),
                           offset = sizes(plan, "global_offset");
  if (global.empty()) global = {1};
  if (!local.empty()) local.resize(global.size(), 1);
  if (!offset.empty()) offset.resize(global.size());
  cl_event event = nullptr;
  const cl_int status = CL(clEnqueueNDRangeKernel)(queue, kernel, static_cast<cl_uint>(global.size()),
                                                   offset.empty() ? nullptr : offset.data(), global.data(),
                                                   local.empty() ? nullptr : local.data(), 0, nullptr, &event);
  Owned<cl_event> owner(event);
  if (is_launch_mistake(status)) {
    const auto limits = query_limits(CL(clGetDeviceInfo), CL(clGetKernelWorkGroupInfo), context.device, kernel);
    throw Failed{status, size_mistake(global, local, limits)};
  }
  check(status);
  return owner;
}

void wait_for(cl_command_queue queue, cl_event event) {
  check(CL(clFinish)(queue));
  // PoCL 7 tells only here that it could not compile the kernel for this launch.
  check(std::min(0, query_value<cl_int>(CL(clGetEventInfo), event, CL_EVENT_COMMAND_EXECUTION_STATUS)));
}

void launch(const Context& context, const std::vector<Owned<cl_kernel>>& kernels, const Message& plan) {
  const auto named = std::find_if(kernels.begin(), kernels.end(), [&](const Owned<cl_kernel>& kernel) {
    return query_text(CL(clGetKernelInfo), kernel.get(), CL_KERNEL_FUNCTION_NAME) == plan.text("kernel");
  });
  if (named != kernels.end()) return launch_one(context, named->get(), plan);
  for (const auto& kernel : kernels) launch_one(context, kernel.get(), plan);
}

}  // namespace clshrink::worker
