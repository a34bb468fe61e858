#include "oracle/oclgrind_plugin/precision.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <span>

#include "oracle/oclgrind_plugin/doubt.h"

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

// Under relaxed maths, the specification of OpenCL C lets a device derive many built-ins from others. Each formula here
// is the error of such a derivation, from the limits of its steps. The specification speaks only of float. A double
// gets the same room, since the option also frees it from IEEE 754.
using std::numbers::pi;

// The first two are absolute errors that the specification gives. The last is that of exp or log near 1, with the sums
// around them.
constexpr double error_of_sine = 0x1p-11, error_of_log = 0x1p-21, error_near_one = 0x1p-20;

double within(double domain, const Call& call, double error) { return std::abs(call.x) <= domain ? error : unbounded; }

// Beyond half a turn the error is just "larger", so only the range of a sine limits it.
double sine(double angle) { return std::abs(angle) <= pi ? error_of_sine : 2; }

// Hardware loses accuracy in proportion to the angle, as it reduces that to one turn.
double usual_sine(double angle) { return error_of_sine * std::max(1.0, std::abs(angle) / 4); }

// sin(x) * (1 / cos(x))
double tangent(double result, double error_of_both) {
  const double least_cosine = 1 / std::hypot(1, result) - error_of_both;
  return least_cosine > 0 ? error_of_both * (1 + std::abs(result)) / least_cosine : unbounded;
}

// exp2(y * log2(|x|)), which multiplies the error of the logarithm by y.
double power(const Call& call) {
  if (call.x == 0) return call.y == 0 ? unbounded : 0;
  const double of_exponent =
      std::abs(call.y) * (error_of_log + 5 * FLT_EPSILON * std::abs(std::log2(std::abs(call.x))));
  return of_exponent < 1 ? std::abs(call.result) * of_exponent : unbounded;
}

// log(x + sqrt(x * x + 1)). For a negative x, the sum cancels.
double inverse_sinh(const Call& call) {
  const double of_sum = 6 * FLT_EPSILON * std::hypot(1, call.x) / std::exp(call.result);  // relative
  return within(0x1p63, call, of_sum < 0.5 ? error_of_log + 2 * of_sum : unbounded);
}

// log(x + sqrt(x * x - 1)). Near 1, the difference cancels.
double inverse_cosh(const Call& call) {
  return within(0x1p63, call, error_near_one + FLT_EPSILON / std::max<double>(call.result, std::sqrt(FLT_EPSILON)));
}

double quotient(double x, double y) { return is_relaxed_quotient_bounded(x, y, sizeof(float)) ? 0 : unbounded; }

// atan(y / x), where the first operand is y. The derivation leaves out the negative x axis.
double angle_of_point(const Call& call) { return call.x == 0 && call.y < 0 ? unbounded : quotient(call.x, call.y); }

struct ErrorRow {
  std::string_view names;
  ErrorOfCall error;
};

constexpr ErrorRow relaxed_rows[] = {
    {"sin cos sincos", [](const Call& call) { return sine(call.x); }},
    {"sinpi cospi", [](const Call& call) { return sine(call.x * pi); }},
    {"tan", [](const Call& call) { return tangent(call.result, sine(call.x)); }},
    {"tanpi", [](const Call& call) { return tangent(call.result, sine(call.x * pi)); }},
    {"atan2 atan2pi", angle_of_point},
    {"log log2 log10", [](const Call&) { return error_of_log; }},
    {"log1p expm1 atanh", [](const Call&) { return error_near_one; }},
    {"pow powr pown", power},
    {"sinh cosh", [](const Call& call) { return within(88, call, error_near_one); }},
    // (exp(x) - exp(-x)) / (exp(x) + exp(-x)). Beyond 42, that division has no limit.
    {"tanh", [](const Call& call) { return within(42, call, error_near_one); }},
    {"asinh", inverse_sinh},
    {"acosh", inverse_cosh},
};

constexpr ErrorRow approximate_rows[] = {
    {"sin cos", [](const Call& call) { return within(0x1p16, call, usual_sine(call.x)); }},
    {"tan", [](const Call& call) { return within(0x1p16, call, tangent(call.result, usual_sine(call.x))); }},
    {"divide", [](const Call& call) { return quotient(call.x, call.y); }},
    {"recip", [](const Call& call) { return quotient(1, call.x); }},
};

ErrorOfCall error_in(std::span<const ErrorRow> rows, std::string_view built_in) {
  const auto row = std::ranges::find_if(rows, [&](const ErrorRow& each) { return is_among(built_in, each.names); });
  return row != rows.end() ? row->error : nullptr;
}

// The errors that relaxed maths allows, beyond its 8,192 ulp. Null for a built-in that has no further error.
ErrorOfCall relaxed_error_of(std::string_view built_in) { return error_in(relaxed_rows, built_in); }

// The same for the half_ or native_ form of a built-in. The name is without that prefix.
ErrorOfCall approximate_error_of(std::string_view built_in) {
  const ErrorOfCall own = error_in(approximate_rows, built_in);
  return own != nullptr ? own : relaxed_error_of(built_in);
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

double largest_safe_factor(unsigned size) { return size == sizeof(double) ? 0x1p510 : 0x1p62; }

// The specification gives 1 / y the range up to 2^126, and other quotients that up to 2^62.
bool is_relaxed_quotient_bounded(double x, double y, unsigned size) {
  const double safe = largest_safe_factor(size), limit = x == 1 ? 4 * safe * safe : safe;
  const auto is_in_range = [&](double number) { return std::abs(number) >= 1 / limit && std::abs(number) <= limit; };
  return (x == 0 || is_in_range(x)) && is_in_range(y);
}

}  // namespace clshrink::oracle::plugin
