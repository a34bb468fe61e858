// What the first builds show: the input's failure, and the controls that every candidate is held to.
#pragma once

#include <stdexcept>

#include "reducer/engine/blow_up/measure/runaway.h"
#include "reducer/engine/builds/runner.h"
#include "reducer/engine/failure/flakiness.h"
#include "reducer/engine/input/input.h"

namespace clshrink {

// The kernel shows no failure to reduce: exit status 1.
struct NoFailure : std::runtime_error {
  NoFailure(const std::string& message, oracle::Verdict shown)
      : std::runtime_error(message), verdict(std::move(shown)) {}
  oracle::Verdict verdict;
};

struct Baseline {
  std::shared_ptr<const Failure> failure;
  Cost input_cost;  // as far as its build was let run
  bool was_input_stopped = false;
  Cost empty_cost;
  Rate rate;
  Limits limits;       // for later builds: the user's, or what follows from the first build's cost
  Limits with_margin;  // for a failure at a limit, a little above it; else the same
  BuildOptions cure;   // options that make the input build, and must make the result build too
};

// Whether a first build shows the failure that the user means: with --match, a log that matches, and otherwise any
// failure that is the compiler's.
bool counts_as_failure(const oracle::Target& target, const oracle::Verdict& verdict);

// An empty kernel with the user's options, under limits that it should not meet.
oracle::Build control_build(const BuildSpec& spec, const Limits& defaults);

// Any kernel would cross a limit that an empty one nearly does. This says so, if the user has set one.
std::optional<std::string> too_tight_limit(const BuildSpec& spec, const Cost& empty);

// For a verdict that is not the failure. Unless the kernel builds, throws NoFailure or BadInput to say what is wrong.
void refuse_mistake(const BuildSpec& spec, const Input& input, const oracle::Verdict& verdict);

// Builds the input, an empty kernel and the controls. Throws NoFailure, UnusableTarget or BadInput to refuse.
// `stop_input` ends only the builds of the input as given.
// With `spec.blow_up`, the limit that is chosen is set in `spec`, and `watch_time` may shorten the first build.
Baseline learn_baseline(BuildSpec& spec, const Input& input, SlowBar slow_bar, const Limits& defaults, Runner& runner,
                        const std::stop_token& stop_input, const std::stop_token& stop,
                        std::optional<Seconds> watch_time = {});

}  // namespace clshrink
