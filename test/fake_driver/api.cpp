// As much of OpenCL as the worker, the capture layer and the tests' programs call. Objects are never freed.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <cstring>
#include <map>

#include "test/fake_driver/faults.h"
#include "test/fake_driver/rules.h"

namespace fake {
namespace {

const cl_icd_dispatch* dispatch();

// Stands for every kind of handle.
struct Object {
  const cl_icd_dispatch* table = dispatch();
  std::string source, log, name;
  Object* program = nullptr;
};

Object platform, device;

Object& object(void* handle) { return *static_cast<Object*>(handle); }

template <class Handle>
Handle create(cl_int* status, Object contents = {}) {
  if (status != nullptr) *status = CL_SUCCESS;
  return reinterpret_cast<Handle>(new Object(std::move(contents)));
}

// The last three parameters of a query.
struct Answer {
  std::size_t room;
  void* out;
  std::size_t* size;

  cl_int bytes(const void* data, std::size_t count) const {
    if (size != nullptr) *size = count;
    if (out != nullptr && room < count) return CL_INVALID_VALUE;
    if (out != nullptr) std::memcpy(out, data, count);
    return CL_SUCCESS;
  }
  cl_int text(const std::string& text) const { return bytes(text.c_str(), text.size() + 1); }
  template <class Value>
  cl_int value(Value value) const {
    return bytes(&value, sizeof(Value));  // NOLINT(bugprone-sizeof-expression)
  }
};

template <class Handle>
cl_int list_one(Object& only, cl_uint room, Handle* out, cl_uint* count) {
  if (count != nullptr) *count = 1;
  if (out != nullptr && room > 0) *out = reinterpret_cast<Handle>(&only);
  return CL_SUCCESS;
}

// OpenCL numbers its queries apart, so one function answers those of all handles.
template <class Handle>
cl_int query(Handle handle, cl_uint what, std::size_t room, void* out, std::size_t* size) {
  static const std::map<cl_uint, std::string> texts = {{CL_PLATFORM_NAME, "Fake OpenCL"},
                                                       {CL_PLATFORM_VENDOR, "Fake Vendor"},
                                                       {CL_PLATFORM_VERSION, "OpenCL 1.2 fake"},
                                                       {CL_PLATFORM_PROFILE, "FULL_PROFILE"},
                                                       {CL_PLATFORM_EXTENSIONS, "cl_khr_icd"},
                                                       {CL_PLATFORM_ICD_SUFFIX_KHR, "FAKE"},
                                                       {CL_DEVICE_NAME, "Fake GPU"},
                                                       {CL_DEVICE_VENDOR, "Fake Vendor"},
                                                       {CL_DEVICE_VERSION, "OpenCL 1.2 fake"},
                                                       {CL_DRIVER_VERSION, "1.0"},
                                                       {CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2"},
                                                       {CL_DEVICE_EXTENSIONS, ""}};
  const Answer answer{room, out, size};
  if (texts.contains(what)) return answer.text(texts.at(what));
  switch (what) {
    case CL_DEVICE_TYPE:
      return answer.value<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_PLATFORM:
      return answer.value(&platform);
    case CL_CONTEXT_DEVICES:
    case CL_PROGRAM_DEVICES:
    case CL_QUEUE_DEVICE:
      return answer.value(&device);
    case CL_CONTEXT_NUM_DEVICES:
    case CL_PROGRAM_NUM_DEVICES:
    case CL_PROGRAM_REFERENCE_COUNT:
    case CL_KERNEL_REFERENCE_COUNT:
      return answer.value<cl_uint>(1);
    case CL_PROGRAM_BINARY_SIZES:
      return answer.value<std::size_t>(1);
    case CL_PROGRAM_SOURCE:
      return answer.text(object(handle).source);
    case CL_PROGRAM_BUILD_LOG:
      return answer.text(object(handle).log);
    case CL_KERNEL_FUNCTION_NAME:
      return answer.text(object(handle).name);
    case CL_KERNEL_PROGRAM:
      return answer.value(object(handle).program);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return answer.value<cl_int>(find_fault({"event"}, tokens_of(object(handle).source)) ? CL_OUT_OF_RESOURCES
                                                                                          : CL_COMPLETE);
    case CL_KERNEL_NUM_ARGS:
      return answer.value<cl_uint>(0);
    default:
      return CL_INVALID_VALUE;
  }
}

bool has_rival() { return dlsym(RTLD_DEFAULT, "fake_rival_product") != nullptr; }

cl_context create_context(cl_int* status) {
  if (find_fault({"stall"})) sleep_for_ever();
  if (!has_rival() && !find_fault({"context"})) return create<cl_context>(status);
  if (status != nullptr) *status = CL_OUT_OF_HOST_MEMORY;
  return nullptr;
}

cl_program create_program(cl_context /*context*/, cl_uint count, const char** texts, const std::size_t* sizes,
                          cl_int* status) {
  Object program;
  for (cl_uint i = 0; i < count; ++i)
    program.source.append(texts[i], sizes != nullptr && sizes[i] != 0 ? sizes[i] : std::strlen(texts[i]));
  return create<cl_program>(status, program);
}

cl_int compile(cl_program program, const char* options, cl_int failure) {
  const Built built = build(object(program).source, options != nullptr ? options : "");
  object(program).log = built.log;
  return built.succeeded ? CL_SUCCESS : failure;
}

cl_program link(cl_uint count, const cl_program* inputs, cl_int* status) {
  Object linked;
  for (cl_uint i = 0; i < count; ++i) linked.source += object(inputs[i]).source;
  const bool fails = find_fault({"link"}, tokens_of(linked.source)).has_value();
  if (fails) linked.log = "Error: the linker has failed.";
  cl_program program = create<cl_program>(status, linked);
  if (fails && status != nullptr) *status = CL_LINK_PROGRAM_FAILURE;
  return program;
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* status) {
  return create<cl_kernel>(status, {.name = name, .program = &object(program)});
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* out, cl_uint* count) {
  const Tokens tokens = tokens_of(object(program).source);
  cl_uint found = 0;
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i] != "kernel" && tokens[i] != "__kernel") continue;
    if (out != nullptr && found < room) out[found] = create_kernel(program, tokens[i + 2].c_str(), nullptr);
    ++found;
  }
  if (count != nullptr) *count = found;
  return CL_SUCCESS;
}

const cl_icd_dispatch* dispatch() {
  static cl_icd_dispatch table{};
  const auto succeed = [](auto...) -> cl_int { return CL_SUCCESS; };
  table.clGetPlatformInfo = query;
  table.clGetDeviceInfo = query;
  table.clGetContextInfo = query;
  table.clGetCommandQueueInfo = query;
  table.clGetProgramInfo = query;
  table.clGetKernelInfo = query;
  table.clGetKernelArgInfo = [](auto...) -> cl_int { return CL_KERNEL_ARG_INFO_NOT_AVAILABLE; };
  table.clGetMemObjectInfo = query;
  table.clGetProgramBuildInfo = [](cl_program program, cl_device_id, auto... rest) { return query(program, rest...); };
  table.clGetDeviceIDs = [](cl_platform_id, cl_device_type, auto... rest) {
    return find_fault({"gone"}) || (has_rival() && find_fault({"rival-hides-device"})) ? CL_DEVICE_NOT_FOUND
                                                                                       : list_one(device, rest...);
  };
  table.clCreateContext = [](auto, auto, auto, auto, auto, cl_int* status) { return create_context(status); };
  table.clCreateContextFromType = [](auto, auto, auto, auto, cl_int* status) { return create_context(status); };
  table.clCreateCommandQueue = [](auto, auto, auto, cl_int* status) { return create<cl_command_queue>(status); };
  table.clCreateCommandQueueWithProperties = [](auto, auto, auto, cl_int* status) {
    return create<cl_command_queue>(status);
  };
  table.clCreateBuffer = [](auto, auto, auto, auto, cl_int* status) { return create<cl_mem>(status); };
  table.clCreateProgramWithSource = create_program;
  table.clBuildProgram = [](cl_program program, auto, auto, const char* options, auto...) {
    return compile(program, options, CL_BUILD_PROGRAM_FAILURE);
  };
  table.clCompileProgram = [](cl_program program, auto, auto, const char* options, auto...) {
    return compile(program, options, CL_COMPILE_PROGRAM_FAILURE);
  };
  table.clLinkProgram = [](auto, auto, auto, auto, cl_uint count, const cl_program* inputs, auto, auto,
                           cl_int* status) { return link(count, inputs, status); };
  table.clCreateKernel = create_kernel;
  table.clCreateKernelsInProgram = create_kernels;
  table.clEnqueueNDRangeKernel = [](auto, cl_kernel kernel, auto, auto, auto, auto, auto, auto,
                                    cl_event* event) -> cl_int {
    if (event != nullptr) *event = create<cl_event>(nullptr, *object(kernel).program);
    return find_fault({"enqueue"}, tokens_of(object(kernel).program->source)) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
  };
  table.clSetEventCallback = [](cl_event event, auto, auto notify, void* data) -> cl_int {
    notify(event, CL_COMPLETE, data);
    return CL_SUCCESS;
  };
  table.clGetEventInfo = query;
  table.clReleaseEvent = succeed;
  table.clSetKernelArg = succeed;
  table.clFinish = table.clFlush = table.clRetainCommandQueue = table.clReleaseCommandQueue = succeed;
  table.clRetainContext = table.clReleaseContext = succeed;
  table.clRetainProgram = table.clReleaseProgram = succeed;
  table.clRetainKernel = table.clReleaseKernel = succeed;
  table.clRetainMemObject = table.clReleaseMemObject = succeed;
  table.clRetainDevice = table.clReleaseDevice = succeed;
  return &table;
}

cl_int list_platforms(cl_uint room, cl_platform_id* out, cl_uint* count) {
  if (has_rival() && find_fault({"rival-hides-platform"})) return CL_PLATFORM_NOT_FOUND_KHR;
  return list_one(platform, room, out, count);
}

}  // namespace
}  // namespace fake

extern "C" void* clGetExtensionFunctionAddress(const char* name) {
  if (std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return reinterpret_cast<void*>(fake::list_platforms);
  if (std::strcmp(name, "clGetPlatformInfo") == 0) return reinterpret_cast<void*>(fake::query<cl_platform_id>);
  return nullptr;
}
