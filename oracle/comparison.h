// Compares the buffers of two runs of one launch.
#pragma once

#include "oracle/launch_data.h"
#include "oracle/oclgrind_plugin/protocol.h"

namespace clshrink::oracle {

// By how much two runs may differ. Integers get only their bounds. A floating-point number also gets a tolerance.
struct Leeway {
  const plugin::Observations& seen;  // how the reference wrote each number, and its bound
  std::optional<double> tolerance;   // relative; by default from the number's type
  double bounds = 2;                 // how many times its bound a number may be off
  // If the reference has run only some work-groups: the numbers that those alone decide, or all the others.
  enum class Part { all, sampled, not_sampled } part = Part::all;
};

struct Comparison {
  std::optional<Mismatch> wrong;  // the first number that no right device computes
  std::optional<Mismatch> open;   // the first that differs much, but has no single right value
  std::string cause;              // of that: "rounding, at line 3"
};

// An empty buffer stands for one that the run has not changed.
Comparison compare_buffers(const LaunchData& launch, const std::vector<std::string>& expected,
                           const std::vector<std::string>& actual, const Leeway& leeway);

}  // namespace clshrink::oracle
