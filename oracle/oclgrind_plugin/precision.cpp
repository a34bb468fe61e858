#include "oracle/oclgrind_plugin/precision.h"

#include <algorithm>
#include <string>

namespace clshrink::oracle::plugin {
namespace {

struct PrecisionRow {
  Precision precision;
  std::string_view names;  // one that ends in * is a prefix
};

// The first row that names a built-in counts. The limits are those of "Relative Error as ULPs" in the specification of
// OpenCL C, rounded up. Oclgrind computes in double precision, which adds up to one ulp of its own.
constexpr PrecisionRow precision_rows[] = {
    {{Role::group_query}, "get_local_* get_group_id get_num_groups get_enqueued_local_size"},
    {{Role::harmless},
     "get_* printf prefetch mem_fence read_mem_fence write_mem_fence wait_group_events "
     "__translate_sampler_initializer"},
    {{Role::barrier}, "barrier work_group_barrier"},
    {{Role::lifetime}, "llvm.lifetime.*"},
    {{Role::assumption}, "llvm.assume"},
    {{Role::copy}, "llvm.memcpy* llvm.memmove*"},
    {{Role::fill}, "llvm.memset*"},
    {{Role::async_copy}, "async_work_group_*"},
    {{Role::vector_load}, "vload*"},
    {{Role::vector_store}, "vstore*"},
    {{Role::atomic}, "atomic_* atom_*"},
    {{Role::image_read}, "read_image*"},
    {{Role::image_write}, "write_image*"},
    {{Role::choice}, "select"},
    {{Role::comparison}, "isequal isnotequal isgreater* isless* step"},
    {{Role::product_sum}, "mad llvm.fmuladd*"},
    {{Role::steady},
     "convert_* min max clamp abs abs_diff add_sat sub_sat hadd rhadd mul24 mad24 fabs llvm.fabs* fmin fmax maxmag "
     "minmag floor ceil rint round trunc copysign fdim fma ldexp logb ilogb nextafter sign signbit isnan isinf "
     "isfinite isnormal isordered isunordered llvm.expect*"},
    {{Role::periodic}, "fract modf"},
    {{Role::with_pole}, "frexp"},
    {{Role::remainder}, "fmod remainder"},
    {{Role::scrambling},
     "clz ctz popcount rotate mul_hi mad_hi mad_sat upsample bitselect any all shuffle* nan llvm.bswap*"},
    {{Role::steady, 4}, "sqrt rsqrt cbrt degrees radians"},
    {{Role::steady, 5}, "exp exp2 exp10 expm1 log log2 log10 log1p sinh cosh asin acos asinh acosh hypot"},
    {{Role::steady, 8}, "tanh atan atan2 atanh asinpi acospi atanpi atan2pi mix"},
    {{Role::steady, 17}, "erf erfc"},
    {{Role::steady, 8, 1e-5}, "smoothstep"},
    {{Role::periodic, 5}, "sin cos sincos"},
    {{Role::periodic, 5, 1e-15}, "sinpi cospi"},
    {{Role::with_pole, 7, 1e-15}, "tan tanpi"},
    {{Role::with_pole, 17}, "pow powr pown rootn tgamma"},
    {{Role::geometric, 12}, "dot cross length distance normalize"},
    {{Role::geometric, 8200}, "fast_length fast_distance fast_normalize"},
    {{Role::steady, 16, 1e-6, false}, "lgamma lgamma_r"},
    {{Role::remainder, 0, 0, false}, "remquo"},
};

bool is_among(std::string_view name, std::string_view names) {
  for (std::size_t begin = 0, end = 0; begin < names.size(); begin = end + 1) {
    end = std::min(names.find(' ', begin), names.size());
    const std::string_view entry = names.substr(begin, end - begin);
    if (entry.ends_with('*') ? name.starts_with(entry.substr(0, entry.size() - 1)) : name == entry) return true;
  }
  return false;
}

// The limits for half_ functions, and for all under relaxed maths.
Precision loosened(Precision precision, std::string_view name) {
  precision.ulps = std::max(precision.ulps, 8192.0);
  if (is_among(name, "sin* cos* tan* asin* acos* atan* expm1")) precision.absolute = 0x1p-11;
  if (name.starts_with("log")) precision.absolute = 0x1p-21;
  return precision;
}

}  // namespace

Precision precision_of(std::string_view built_in, bool is_relaxed) {
  if (is_among(built_in, "half_* native_*")) {
    const std::string_view name = built_in.substr(built_in.find('_') + 1);
    Precision precision =
        loosened(is_among(name, "divide recip") ? Precision{Role::with_pole} : precision_of(name, false), name);
    precision.is_vouched = built_in.starts_with("half_");
    return precision;
  }
  for (const auto& [precision, names] : precision_rows) {
    if (is_among(built_in, names)) return is_relaxed && precision.ulps > 0 ? loosened(precision, built_in) : precision;
  }
  return {Role::scrambling, 0, 0, false};
}

}  // namespace clshrink::oracle::plugin
