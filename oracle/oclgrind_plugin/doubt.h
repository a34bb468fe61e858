// Every number in a run carries a doubt: how far the same number may be from it on a device that is right.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace clshrink::oracle::plugin {

enum class Why : std::uint8_t {
  // The number has a value, but the standard leaves a choice.
  rounding,
  atomics,
  address,
  group_size,
  bad_operand,
  // The number has no value at all.
  unset_private,
  unset_local,
  never_written,
  undefined_constant,
  division,
  padding
};

inline constexpr double unbounded = std::numeric_limits<double>::infinity();
// The error of a zero or a NaN of which only the sign or the payload is free.
inline constexpr double sign_only = std::numeric_limits<double>::denorm_min();

struct Doubt {
  double error = 0;        // for an integer, the distance modulo its range
  std::uint32_t site = 0;  // where the doubt arose; for Why::never_written, the argument
  Why why = Why::rounding;
  bool is_in_float = false;  // the number is an integer that holds the bits of a float, and the error is the float's

  bool is_exact() const { return error == 0; }
  bool is_unset() const { return why >= Why::unset_private; }
  bool is_bounded() const { return error < unbounded; }
  double distance() const { return error > sign_only ? error : 0; }
  Doubt with_error(double other) const {
    if (other == 0 || is_unset()) return other == 0 ? Doubt() : *this;
    return {std::isnan(other) ? unbounded : other, site, why};
  }
  // For a result that any change of this number may change entirely.
  Doubt scrambled() const { return with_error(is_exact() ? 0 : unbounded); }
};

inline Doubt worse(const Doubt& one, const Doubt& other) {
  if (one.is_unset() || other.is_unset()) return one.is_unset() ? one : other;
  return other.error > one.error ? other : one;
}

}  // namespace clshrink::oracle::plugin
