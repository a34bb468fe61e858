// Under relaxed maths, the specification of OpenCL C lets a device derive many built-ins from others. Each formula here
// is the error of such a derivation, from the limits of its steps. The specification speaks only of float. A double
// gets the same room, since the option also frees it from IEEE 754.
#include <algorithm>
#include <cfloat>
#include <numbers>
#include <span>

#include "oracle/oclgrind_plugin/doubt.h"
#include "oracle/oclgrind_plugin/precision.h"

namespace clshrink::oracle::plugin {
namespace {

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

}  // namespace

ErrorOfCall relaxed_error_of(std::string_view built_in) { return error_in(relaxed_rows, built_in); }

ErrorOfCall approximate_error_of(std::string_view built_in) {
  const ErrorOfCall own = error_in(approximate_rows, built_in);
  return own != nullptr ? own : relaxed_error_of(built_in);
}

double largest_safe_factor(unsigned size) { return size == sizeof(double) ? 0x1p510 : 0x1p62; }

// The specification gives 1 / y the range up to 2^126, and other quotients that up to 2^62.
bool is_relaxed_quotient_bounded(double x, double y, unsigned size) {
  const double safe = largest_safe_factor(size), limit = x == 1 ? 4 * safe * safe : safe;
  const auto is_in_range = [&](double number) { return std::abs(number) >= 1 / limit && std::abs(number) <= limit; };
  return (x == 0 || is_in_range(x)) && is_in_range(y);
}

}  // namespace clshrink::oracle::plugin
