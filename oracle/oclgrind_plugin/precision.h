// What the standard says of each built-in: what it does with its operands, and how exact it must be.
#pragma once

#include <string_view>

namespace clshrink::oracle::plugin {

enum class Role {
  none,      // no built-in
  harmless,  // it has no result, or one that the launch fixes
  group_query,
  barrier,
  lifetime,
  assumption,
  copy,
  fill,
  async_copy,
  vector_load,
  vector_store,
  atomic,
  image_read,
  image_write,
  choice,      // select
  comparison,  // of two floats
  product_sum,
  // The others are functions of their operands. The role says how a small change of an operand shows in the result.
  steady,     // most at the ends of the change
  periodic,   // the same, if the change is far less than the period
  with_pole,  // the same, unless the result changes by much of itself
  remainder,  // the same, if the change is far less than the divisor
  geometric,  // as steady, but every lane has a part in every result
  scrambling  // in any way
};

// One lane of a call: its first two operands and its result. For a geometric built-in, each operand's largest lane.
struct Call {
  double x = 0, y = 0, result = 0;
};

// An absolute error. It is infinite where the standard sets no limit.
using ErrorOfCall = double (*)(const Call&);

struct Precision {
  Role role = Role::none;
  double ulps = 0;
  ErrorOfCall further_error = nullptr;  // for an error that is not in proportion to the result
  bool is_vouched = true;  // false if the standard sets no limit, so that these numbers are only what is usual
};

// `is_relaxed` is for -cl-unsafe-math-optimizations and the options that imply it.
Precision precision_of(std::string_view built_in, bool is_double, bool is_relaxed);

// Whether `names`, which spaces separate, have this name. One that ends in * is a prefix.
bool is_among(std::string_view name, std::string_view names);

// 2^62 for a float, and 2^510 for a double. The product of two such numbers does not overflow.
double largest_safe_factor(unsigned size);

// Relaxed maths may multiply by a reciprocal, which can overflow or vanish. So x / y has a limit only for some
// operands.
bool is_relaxed_quotient_bounded(double x, double y, unsigned size);

}  // namespace clshrink::oracle::plugin
