#include "reducer/engine/result/fault.h"

#include <fmt/format.h>

#include <cmath>

#include "reducer/engine/failure/blame.h"

namespace clshrink {
namespace {

Fault fault_by_growth(const std::optional<GrowthLaw>& law) {
  const std::optional<Exponent> exponent = law ? exponent_of(*law) : std::nullopt;
  if (const std::optional<Exponent> time = law ? runaway_time_in(*law) : std::nullopt) {
    return {Sending::advised,
            {fmt::format("The compiler's. In the reduced kernel, twice the code takes {:.1f} times the time, so one of "
                         "its passes runs away. The memory does not.",
                         std::exp2(time->value))}};
  }
  if (!exponent) {
    return {
        Sending::up_to_user,
        {"Not known: too few sizes were measured to tell a bug of the compiler from a kernel that is simply large."}};
  }
  const std::string growth = fmt::format("In the reduced kernel, twice the code takes {:.1f} times the {}",
                                         std::exp2(exponent->value), law->is_of_memory ? "memory" : "time");
  if (exponent->is_runaway())
    return {Sending::advised, {fmt::format("The compiler's. {}, so one of its passes runs away.", growth)}};
  return {Sending::up_to_user,
          {exponent->is_sheer_size()
               ? fmt::format("Mostly the kernel's size, after inlining and unrolling. {}, which is usual.", growth)
               : fmt::format("Both may have a part. {}, which is too close to call a bug.", growth)}};
}

}  // namespace

Fault fault_in(const Result& result) {
  switch (blame_for(result.spec.target, result.verdict)) {
    case Blame::defined_by_user:
      return {Sending::advised, {"You have defined the failure, with --test or --match, so clshrink cannot tell."}};
    case Blame::kernel:
      return {Sending::not_advised, {"The kernel's: it needs more than the device has."}};
    case Blame::depends_on_growth:
      return fault_by_growth(result.law);
    case Blame::launch:
      return {Sending::up_to_user, {"Not known. The kernel builds, so look at the launch too."}};
    case Blame::unexplained:
      return {
          Sending::not_advised,
          {fmt::format("Not known. {}.", not_shown_to_be_a_bug),
           result.verdict.was_killed ? "Something else has ended it. The system does that when it is short of memory."
                                     : "It may be right: look for a mistake in your command, options or code."}};
    case Blame::compiler:
      break;
  }
  return {Sending::advised,
          {result.verdict.outcome == oracle::Outcome::wrong_result
               ? "The driver's. The simulator Oclgrind finds no bug in the kernel, and runs it with another result."
               : "The compiler's. It should build a kernel, or say what is wrong with it."}};
}

}  // namespace clshrink
