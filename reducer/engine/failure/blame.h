// Whose fault a failure is. The compiler is blamed only on evidence: a fault, an assertion, an internal error in so
// many words, a result that the reference refutes, or a cost that grows faster than the code.
#pragma once

#include "oracle/target.h"
#include "oracle/verdict.h"

namespace clshrink {

enum class Blame : std::uint8_t {
  compiler,
  defined_by_user,  // with --test or --match
  unexplained,      // the compiler has refused the kernel, and may be right
  depends_on_growth,
  launch,  // the kernel builds, and the launch may be wrong
  kernel,
};

// By the verdict alone. What is found in the kernel, or in the growth of its cost, may tell more.
inline Blame blame_for(const oracle::Target& target, const oracle::Verdict& verdict) {
  using oracle::Outcome;
  if (target.is_script() || verdict.matched) return Blame::defined_by_user;
  if (verdict.outcome == Outcome::resource_limit || !is_reducible(verdict.outcome)) return Blame::kernel;
  if (verdict.outcome == Outcome::wrong_result) return Blame::compiler;
  if (verdict.outcome == Outcome::memory || verdict.outcome == Outcome::time) return Blame::depends_on_growth;
  if (verdict.stage == "launch" && target.launch) return Blame::launch;
  return verdict.shows_bug ? Blame::compiler : Blame::unexplained;
}

constexpr const char* not_shown_to_be_a_bug =
    "The compiler has not crashed by itself, and its message names no internal error";

}  // namespace clshrink
