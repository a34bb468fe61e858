// The entry points of an ICD loader layer. The loader finds it through OPENCL_LAYERS.
#include <algorithm>
#include <cstring>

#include "oracle/capture_layer/hooks.h"
#include "oracle/capture_layer/protocol.h"
#include "oracle/capture_layer/system.h"

using namespace clshrink::oracle::capture;

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* size_needed) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value && size < sizeof version)) return CL_INVALID_VALUE;
  if (value) std::memcpy(value, &version, sizeof version);
  if (size_needed) *size_needed = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* next, cl_uint* own_entries, const cl_icd_dispatch** own) {
  static cl_icd_dispatch table;  // Where an entry is null, the loader forwards the call to the driver.
  // With two loaders in one program, the second would send the first one's calls to the wrong place.
  const bool in_use = driver.clBuildProgram != nullptr && driver.clBuildProgram != next->clBuildProgram;
  if (setting(folder_variable).empty() || in_use) return CL_INVALID_VALUE;

  const size_t bytes = std::min(entries * sizeof(void*), sizeof table);
  std::memcpy(&driver, next, bytes);
  hook_contexts(table);
  hook_programs(table);
  hook_kernels(table);
  hook_objects(table);
  hook_writes(table);
  *own_entries = static_cast<cl_uint>(bytes / sizeof(void*));
  *own = &table;
  return CL_SUCCESS;
}
