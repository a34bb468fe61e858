// The devices of every installed driver.
#pragma once

#include <string>
#include <vector>

#include "oracle/worker/opencl/opencl.h"
#include "oracle/worker/protocol/message.h"

namespace clshrink::worker {

struct Device {
  int index = 0;
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
};

std::vector<Device> all_devices();

// By the request's "device", an index or part of a name, and its "like ..." facts.
// Throws Unavailable, with the devices that exist.
Device choose_device(const Message& request);

// One field, "facts", which holds a message.
Message describe(const Device& device);

}  // namespace clshrink::worker
