// The driver below the layer.
#pragma once

#include <map>
#include <string>

#include "oracle/worker/opencl/query.h"

// It needs the version that query.h sets.
#include <CL/cl_layer.h>

namespace clshrink::oracle::capture {

using worker::query_list, worker::query_text, worker::query_value;

inline cl_icd_dispatch driver{};

using DeviceInfo = std::map<std::string, std::string>;
DeviceInfo facts_of(cl_device_id device);
DeviceInfo facts_of(cl_platform_id platform);

}  // namespace clshrink::oracle::capture
