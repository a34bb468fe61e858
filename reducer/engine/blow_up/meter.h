// Builds kernels at chosen sizes, and measures how much like the input they are.
#pragma once

#include <cmath>
#include <span>

#include "reducer/engine/blow_up/measure/tuning.h"
#include "reducer/engine/blow_up/repetition.h"
#include "reducer/engine/reduction/reduction.h"

namespace clshrink {

struct Measured {
  Scaled scaled;
  std::string text;
  oracle::Verdict verdict;
  // Its likeness to the input. Memory that comes more slowly than the input's counts for less.
  double score = 0;
  double likeness = 0;  // of the samples as they are, even if the build was cut short
  // The same, of a larger size of this kernel whose build was stopped. 0 if none was tried.
  double likeness_when_larger = 0;
  // The time beyond an empty kernel's. A build that is large, and not slow, gets a time in line with its memory.
  Seconds effort{};
  bool has_ended = false;      // and was not stopped
  bool was_cut_short = false;  // it was stopped too soon to show the failure
  bool can_be_saved = false;

  std::size_t tokens() const { return scaled.kernel.tokens.size(); }
};

class Meter {
 public:
  explicit Meter(Reduction& reduction) : reduction_(reduction), failure_(reduction.tester.failure()) {}

  // With its weight. Clang's crash counts as a fault.
  Scaled weighed(Scaled scaled) const;
  // With the count that comes nearest to that many instructions. It takes a weighed kernel, and no build.
  Scaled resized(Scaled scaled, double instructions) const;
  // At which a kernel like this one should take that effort.
  static double instructions_for(const Measured& like, Seconds effort);
  // The other way round.
  static Seconds effort_for(const Measured& like, double instructions);
  // With the next count that suits it, or as it is if it cannot grow.
  Scaled one_more(Scaled scaled) const;

  // Stops the build when it has taken `patience` more than an empty kernel. Idle slots build `next`.
  Measured build(const Scaled& scaled, Seconds patience, std::span<const Scaled> next = {});

  struct Aim {
    Seconds effort{}, patience{};
    int retries = 2;
    std::function<bool(const Measured&)> is_worth_retrying = [](const Measured& /*any*/) { return true; };
    double slack = std::sqrt(tuned::range);  // how many times less effort will do
  };
  // All at once. One whose effort is far from the aim is built again at a better size.
  std::vector<Measured> measure(std::vector<Scaled> all, const Aim& aim);

  // The input's own build, taken as that of `scaled`.
  Measured as_input(Scaled scaled) const;

  Resource resource() const { return failure_.resource(); }
  // These are beyond an empty kernel's cost, in the failure's resource.
  double excess_of(const Cost& cost) const;
  double excess_of_limit() const;
  double excess_of_input() const { return excess_of(failure_.verdict().cost); }
  // For a build that is to show the failure.
  Seconds full_patience() const;
  // For the cuts of a kernel that is slow at any count: the time after which its own build was plainly alike.
  std::optional<Seconds> time_to_show(const Measured& measured) const;
  // Of all builds so far. It is the same when a run is replayed.
  Seconds spent() const { return spent_; }

 private:
  std::string text_of(const Scaled& scaled) const;
  oracle::Build build_of(std::string text, Seconds patience) const;
  Measured with_verdict(Measured measured, Seconds patience) const;
  const Cost& empty() const { return reduction_.tester.baseline().empty_cost; }

  Reduction& reduction_;
  const Failure& failure_;
  Seconds spent_{};
};

}  // namespace clshrink
