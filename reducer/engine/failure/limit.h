// Failures that come from the amount of code, and not from one construct.
#pragma once

#include <fmt/format.h>

#include "oracle/base/text.h"
#include "reducer/engine/blow_up/measure/likeness.h"
#include "reducer/engine/blow_up/measure/tuning.h"
#include "reducer/engine/failure/crash.h"

namespace clshrink {

// Memory that a warm process holds from earlier builds would count towards a limit.
constexpr Policy by_cost{.comes_from_size = true, .trusts_warm_builds = false, .tries_cure = true};

// The compiler itself says that it has run out of memory.
class OutOfMemory : public Crash {
 public:
  using Crash::Crash;

  bool is_shown_by(const oracle::Verdict& other) const override {
    return Crash::is_shown_by(other) && likeness(footprint(), other) >= tuned::min_likeness;
  }

  Policy policy() const override { return by_cost; }

  std::string summary(const Circumstances& circumstances) const override {
    return fmt::format("{} The build gave up after {}; an empty kernel takes {}.", Crash::summary(circumstances),
                       to_string(verdict().cost), to_string(circumstances.empty_cost));
  }
};

// We ended the build at a limit on its memory or its time.
class OverLimit : public Failure {
 public:
  using Failure::Failure;

  bool is_shown_by(const oracle::Verdict& other) const override {
    return Failure::is_shown_by(other) && likeness(footprint(), other) >= tuned::min_likeness;
  }

  // Each build that reaches a limit is slow, so few are spent on controls.
  Policy policy() const override {
    Policy policy = by_cost;
    // The profile of a whole build is better evidence than a cure, and takes no further build.
    if (footprint().overtime > Seconds()) policy.tries_cure = false;
    policy.watches_for_flakiness = false;
    policy.confirmations = 2;
    return policy;
  }

  std::optional<Resource> limit_crossed() const override { return resource(); }

  // Time varies more than memory does, from run to run and between machines.
  Limits with_margin(const Limits& limits) const override {
    return resource() == Resource::memory ? Limits{limits.memory * 1.02, limits.time}
                                          : Limits{limits.memory, limits.time * 1.2};
  }

  bool is_near_miss(const Cost& cost) const override {
    return resource() == Resource::memory ? cost.memory > verdict().cost.memory * 0.7
                                          : cost.longer_time() > verdict().cost.longer_time() * 0.5;
  }

  std::string headline(const Circumstances& circumstances) const override {
    const auto& [lines, limits, empty_cost] = circumstances;
    return fmt::format("a kernel of {} {} to build", counted(lines, "line"),
                       resource() == Resource::memory ? "needs more than " + to_string(limits.memory)
                                                      : "takes more than " + to_string(limits.time));
  }

  std::string summary(const Circumstances& circumstances) const override {
    return fmt::format("The kernel below takes too {} to {}. It was stopped after {}; an empty kernel takes {}.",
                       resource() == Resource::memory ? "much memory" : "long",
                       verdict().stage == "launch" ? "launch" : "build", to_string(verdict().cost),
                       to_string(circumstances.empty_cost));
  }
};

}  // namespace clshrink
