#include <algorithm>
#include <cctype>

#include "oracle/worker/opencl/driver.h"
#include "oracle/worker/opencl/opencl.h"
#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

std::string text_of(const Device& device, cl_device_info what) {
  return query_text(CL(clGetDeviceInfo), device.id, what);
}

std::string platform_text_of(const Device& device, cl_platform_info what) {
  return query_text(CL(clGetPlatformInfo), device.platform, what);
}

template <class Value>
std::int64_t number_of(const Device& device, cl_device_info what) {
  return static_cast<std::int64_t>(query_value<Value>(CL(clGetDeviceInfo), device.id, what));
}

std::string type_of(const Device& device) {
  const auto type = query_value<cl_device_type>(CL(clGetDeviceInfo), device.id, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "GPU";
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? "CPU" : "accelerator";
}

bool holds(const std::string& text, const std::string& part) {
  const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  return std::search(text.begin(), text.end(), part.begin(), part.end(), same) != text.end();
}

bool is_a_vendor(const std::string& name) {
  const std::string vendors[] = {"intel", "amd", "arm", "apple", "nvidia", "qualcomm"};
  return std::any_of(std::begin(vendors), std::end(vendors),
                     [&](const std::string& vendor) { return name.size() == vendor.size() && holds(name, vendor); });
}

// The platform comes first. PoCL's device is named after the processor, but "intel" never means PoCL on a Xeon.
int closeness(const Device& device, const std::string& name) {
  if (name.empty()) return type_of(device) == "GPU" ? 2 : 1;
  if (name.size() <= 2 && name.find_first_not_of("0123456789") == std::string::npos)
    return name == std::to_string(device.index) ? 1 : 0;
  const std::string platform = platform_text_of(device, CL_PLATFORM_NAME) + "\n" +
                               platform_text_of(device, CL_PLATFORM_VENDOR) + "\n" +
                               platform_text_of(device, CL_PLATFORM_VERSION);
  const std::string own = text_of(device, CL_DEVICE_NAME) + "\n" + text_of(device, CL_DEVICE_VENDOR) + "\n" +
                          text_of(device, CL_DEVICE_VERSION);
  if (text_of(device, CL_DEVICE_NAME) == name) return 4;
  if (holds(platform, name)) return holds(own, name) ? 3 : 2;
  return holds(own, name) && !(is_a_vendor(name) && type_of(device) == "CPU") ? 1 : 0;
}

// Two platforms can give their devices the same name.
int closeness(const Device& device, const Message& request) {
  const auto differs = [&](const std::string& fact, const std::string& value) {
    return request.has("like " + fact) && request.text("like " + fact) != value;
  };
  if (differs("platform", platform_text_of(device, CL_PLATFORM_NAME)) || differs("type", type_of(device))) return 0;
  if (request.text("like device") == text_of(device, CL_DEVICE_NAME)) return 5;
  return closeness(device, request.text("device"));
}

[[noreturn]] void refuse(std::string reason) {
  for (const std::string& complaint : drivers_that_do_not_load()) reason += '\n' + complaint;
  throw Unavailable{reason};
}

}  // namespace

void* opencl_function(const char* name) {
  static void* const loader = load_library({"libOpenCL.so.1", "libOpenCL.so", "OpenCL.dll"});
  if (loader == nullptr)
    throw Unavailable{"OpenCL is not installed. Install your device's driver and the ICD loader (ocl-icd-libopencl1)."};
  void* function = find_symbol(loader, name);
  if (function == nullptr) throw Unavailable{std::string("this OpenCL has no ") + name + ". Install a newer loader."};
  return function;
}

std::vector<Device> all_devices() {
  cl_uint count = 0;
  if (CL(clGetPlatformIDs)(0, nullptr, &count) != CL_SUCCESS) return {};
  prepare_for_stacks();
  std::vector<cl_platform_id> platforms(count);
  CL(clGetPlatformIDs)(count, platforms.data(), nullptr);

  std::vector<Device> devices;
  for (cl_platform_id platform : platforms) {
    if (CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl_device_id> ids(count);
    CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
    for (cl_device_id id : ids) devices.push_back({static_cast<int>(devices.size()), platform, id});
  }
  return devices;
}

Device choose_device(const Message& request) {
  const std::vector<Device> devices = all_devices();
  if (devices.empty())
    refuse("there is no OpenCL device. Install a driver (pocl-opencl-icd needs no GPU), or use --ocloc or --command.");
  const Device& best = *std::max_element(devices.begin(), devices.end(), [&](const Device& a, const Device& b) {
    return closeness(a, request) < closeness(b, request);
  });
  if (closeness(best, request) > 0) return best;

  std::string reason = "no device matches '" + request.text("device") + "'";
  if (request.has("like platform")) reason += " on the platform '" + request.text("like platform") + "'";
  reason += ". Give --device the index, or part of the name, of one of:";
  for (const Device& device : devices)
    reason += "\n  " + std::to_string(device.index) + "  " + text_of(device, CL_DEVICE_NAME) + " (" +
              platform_text_of(device, CL_PLATFORM_NAME) + ")";
  refuse(reason);
}

Message describe(const Device& device) {
  Message facts;
  facts.add("index", device.index)
      .add("device", text_of(device, CL_DEVICE_NAME))
      .add("type", type_of(device))
      .add("vendor", text_of(device, CL_DEVICE_VENDOR))
      .add("driver_version", text_of(device, CL_DRIVER_VERSION))
      .add("device_version", text_of(device, CL_DEVICE_VERSION))
      .add("opencl_c_version", text_of(device, CL_DEVICE_OPENCL_C_VERSION))
      .add("il_version", text_of(device, CL_DEVICE_IL_VERSION))
      .add("extensions", text_of(device, CL_DEVICE_EXTENSIONS))
      .add("platform", platform_text_of(device, CL_PLATFORM_NAME))
      .add("platform_vendor", platform_text_of(device, CL_PLATFORM_VENDOR))
      .add("platform_version", platform_text_of(device, CL_PLATFORM_VERSION))
      .add("address_bits", number_of<cl_uint>(device, CL_DEVICE_ADDRESS_BITS))
      .add("compute_units", number_of<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS))
      .add("global_memory", number_of<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE))
      .add("local_memory", number_of<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE))
      .add("max_work_group_size", number_of<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  return Message().add("facts", facts.encode());
}

}  // namespace clshrink::worker
