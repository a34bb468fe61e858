#include "oracle/oclgrind_plugin/precision.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace clshrink::oracle::plugin {
namespace {

struct PrecisionRow {
  Precision precision;
  std::string_view names;
};

// The specification measures dot and cross by the largest lane of both operands, and with FLT_EPSILON for double too.
template <int operations>
double error_of_products(const Call& call) {
  return operations * FLT_EPSILON * std::pow(std::max(call.x, call.y), 2);
}

// x + (y - x) * a rounds in proportion to x and y. The specification adds an absolute error.
double error_of_mix(const Call& call) { return 1e-3 + 8 * FLT_EPSILON * (std::abs(call.x) + std::abs(call.y)); }
double usual_error_of_double_mix(const Call& call) { return 8 * DBL_EPSILON * (std::abs(call.x) + std::abs(call.y)); }

double error_of_smoothstep(const Call& /*call*/) { return 1e-5; }

// The first row that names a built-in counts. The limits are those of "Relative Error as ULPs" in the specification of
// OpenCL C, for float or double, whichever is larger. Oclgrind computes in double precision, which adds up to one ulp
// of its own.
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
    {{Role::steady, 8}, "tanh atan atan2 atanh asinpi acospi atanpi atan2pi"},
    {{Role::steady, 17}, "erf erfc"},
    {{Role::steady, 1, error_of_mix}, "mix"},
    {{Role::steady, 8, error_of_smoothstep}, "smoothstep"},
    {{Role::periodic, 5}, "sin cos sincos sinpi cospi"},
    {{Role::with_pole, 7}, "tan tanpi"},
    {{Role::with_pole, 17}, "pow powr pown rootn tgamma"},
    {{Role::geometric, 1, error_of_products<8>}, "dot"},
    {{Role::geometric, 1, error_of_products<4>}, "cross"},
    {{Role::geometric, 15}, "length distance normalize"},
    {{Role::geometric, 8201}, "fast_length fast_distance fast_normalize"},
    {{Role::steady, 16, [](const Call&) { return 1e-6; }, false}, "lgamma lgamma_r"},
    {{Role::remainder, 0, nullptr, false}, "remquo"},
};

// These have a limit only for float.
constexpr PrecisionRow double_rows[] = {
    {{Role::product_sum, 0, nullptr, false}, "mad"},
    {{Role::steady, 1, usual_error_of_double_mix, false}, "mix"},
    {{Role::steady, 8, error_of_smoothstep, false}, "smoothstep"},
};

Precision full_precision_of(std::string_view built_in, bool is_double) {
  for (const auto& [precision, names] : double_rows)
    if (is_double && is_among(built_in, names)) return precision;
  for (const auto& [precision, names] : precision_rows)
    if (is_among(built_in, names)) return precision;
  return {Role::scrambling, 0, nullptr, false};
}

// The half_ functions may be off by 8,192 ulp. So may most under relaxed maths, and here all that are not exact.
Precision loosened(Precision precision, ErrorOfCall further_error) {
  precision.ulps = std::max(precision.ulps, 8193.0);
  if (further_error != nullptr) precision.further_error = further_error;
  return precision;
}

}  // namespace

Precision precision_of(std::string_view built_in, bool is_double, bool is_relaxed) {
  if (is_among(built_in, "half_* native_*")) {
    const std::string_view name = built_in.substr(built_in.find('_') + 1);
    Precision precision = is_among(name, "divide recip") ? Precision{Role::with_pole} : full_precision_of(name, false);
    precision.is_vouched = built_in.starts_with("half_");
    return loosened(precision, approximate_error_of(name));
  }
  const Precision precision = full_precision_of(built_in, is_double);
  return is_relaxed && precision.ulps > 0 ? loosened(precision, relaxed_error_of(built_in)) : precision;
}

bool is_among(std::string_view name, std::string_view names) {
  for (std::size_t begin = 0, end = 0; begin < names.size(); begin = end + 1) {
    end = std::min(names.find(' ', begin), names.size());
    const std::string_view entry = names.substr(begin, end - begin);
    if (entry.ends_with('*') ? name.starts_with(entry.substr(0, entry.size() - 1)) : name == entry) return true;
  }
  return false;
}

}  // namespace clshrink::oracle::plugin
