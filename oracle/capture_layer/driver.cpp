#include "oracle/capture_layer/driver.h"

namespace clshrink::oracle::capture {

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
