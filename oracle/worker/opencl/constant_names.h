// The constants that describe images and samplers. A launch stores them by name, so that people can read it.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "oracle/worker/opencl/query.h"

namespace clshrink::worker {

#define CLSHRINK_NAMED(constant) std::pair<std::string_view, cl_uint>(#constant, constant)
// No two have the same value.
inline constexpr std::pair<std::string_view, cl_uint> constant_names[] = {
    {"image1d_t", CL_MEM_OBJECT_IMAGE1D},
    {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY},
    {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER},
    {"image2d_t", CL_MEM_OBJECT_IMAGE2D},
    {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
    {"image3d_t", CL_MEM_OBJECT_IMAGE3D},
    CLSHRINK_NAMED(CL_R),
    CLSHRINK_NAMED(CL_A),
    CLSHRINK_NAMED(CL_RG),
    CLSHRINK_NAMED(CL_RA),
    CLSHRINK_NAMED(CL_RGB),
    CLSHRINK_NAMED(CL_RGBA),
    CLSHRINK_NAMED(CL_BGRA),
    CLSHRINK_NAMED(CL_ARGB),
    CLSHRINK_NAMED(CL_ABGR),
    CLSHRINK_NAMED(CL_INTENSITY),
    CLSHRINK_NAMED(CL_LUMINANCE),
    CLSHRINK_NAMED(CL_DEPTH),
    CLSHRINK_NAMED(CL_sRGBA),
    CLSHRINK_NAMED(CL_sBGRA),
    CLSHRINK_NAMED(CL_SNORM_INT8),
    CLSHRINK_NAMED(CL_SNORM_INT16),
    CLSHRINK_NAMED(CL_UNORM_INT8),
    CLSHRINK_NAMED(CL_UNORM_INT16),
    CLSHRINK_NAMED(CL_UNORM_SHORT_565),
    CLSHRINK_NAMED(CL_UNORM_SHORT_555),
    CLSHRINK_NAMED(CL_UNORM_INT_101010),
    CLSHRINK_NAMED(CL_SIGNED_INT8),
    CLSHRINK_NAMED(CL_SIGNED_INT16),
    CLSHRINK_NAMED(CL_SIGNED_INT32),
    CLSHRINK_NAMED(CL_UNSIGNED_INT8),
    CLSHRINK_NAMED(CL_UNSIGNED_INT16),
    CLSHRINK_NAMED(CL_UNSIGNED_INT32),
    CLSHRINK_NAMED(CL_HALF_FLOAT),
    CLSHRINK_NAMED(CL_FLOAT),
    CLSHRINK_NAMED(CL_ADDRESS_NONE),
    CLSHRINK_NAMED(CL_ADDRESS_CLAMP_TO_EDGE),
    CLSHRINK_NAMED(CL_ADDRESS_CLAMP),
    CLSHRINK_NAMED(CL_ADDRESS_REPEAT),
    CLSHRINK_NAMED(CL_ADDRESS_MIRRORED_REPEAT),
    CLSHRINK_NAMED(CL_FILTER_NEAREST),
    CLSHRINK_NAMED(CL_FILTER_LINEAR)};
#undef CLSHRINK_NAMED

// 0 for a name that is not listed.
inline cl_uint constant_named(std::string_view wanted) {
  for (const auto& [name, constant] : constant_names)
    if (name == wanted) return constant;
  return 0;
}

// The number itself, for a constant that is not listed.
inline std::string name_of_constant(cl_uint wanted) {
  for (const auto& [name, constant] : constant_names)
    if (constant == wanted) return std::string(name);
  return std::to_string(wanted);
}

}  // namespace clshrink::worker
