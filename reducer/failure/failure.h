// The failure that a reduction holds on to: how it is learnt from the input, and recognised in a candidate.
#pragma once

#include <stdexcept>

#include "reducer/builds/journal.h"
#include "reducer/input/input.h"

namespace clshrink {

// The kernel shows no failure to reduce: exit status 1.
struct NoFailure : std::runtime_error {
  NoFailure(const std::string& message, oracle::Verdict shown)
      : std::runtime_error(message), verdict(std::move(shown)) {}
  oracle::Verdict verdict;
};

// How often kernels that are known to fail have done so.
struct Rate {
  int failed = 0, attempts = 0;
  bool has_excused_a_miss = false;

  // A kernel that only sometimes reaches a limit is not flaky, but close to it. So at a limit, a miss counts only if
  // the build stayed far below it, and is not the first.
  void add_miss(const oracle::Verdict& failure, const Cost& miss);

  bool is_flaky() const { return failed < attempts; }
  // How many builds a candidate needs before its building is believed.
  int builds_to_be_sure() const;
};

struct Failure {
  oracle::Verdict verdict;  // of the input
  Cost empty_cost;
  Rate rate;
  Limits limits;       // for later builds: the user's, or what follows from the first build's cost
  Limits with_margin;  // for a failure at a limit, a little above it; else the same
  BuildOptions cure;   // for a threshold failure, options that make the input build

  bool is_threshold() const { return oracle::is_threshold(verdict.outcome); }
  bool is_shown_by(const oracle::Verdict& other) const { return verdict.signature.matches(other.signature); }
};

// An empty kernel with the job's options, under limits that it should not meet.
oracle::Build control_build(const BuildSpec& spec, const Limits& defaults);

// Any kernel would cross a limit that an empty one nearly does. This says so, if the user has set one.
std::optional<std::string> too_tight_limit(const BuildSpec& spec, const Cost& empty);

// Builds the input, an empty kernel and the controls. Throws NoFailure, UnusableTarget or BadInput to refuse.
// `stop_input` ends only the builds of the input as given.
Failure learn_failure(const BuildSpec& spec, const Input& input, const Limits& defaults, Journal& journal,
                      const std::stop_token& stop_input, const std::stop_token& stop);

// The words of the compiler that may say what is to blame.
std::string hint_text(const oracle::Verdict& verdict);

}  // namespace clshrink
