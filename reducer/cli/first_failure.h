// Builds what the user named once. A capture may have several launches to check, and a file several commands.
#pragma once

#include "reducer/engine/input/input.h"

namespace clshrink {

struct CheckedSpec {
  BuildSpec given;
  BuildSpec spec;  // with its launch loaded
  std::unique_ptr<Runner> runner;
  Input input;
  oracle::Verdict verdict;
};

// The first that the compiler gets wrong, else the first with a bug of its own, else the last launch or the slowest
// command. Throws BadInput if none fails and a launch could not be checked.
CheckedSpec first_failure(const std::vector<BuildSpec>& specs, const std::stop_token& stop);

// The one to reduce or to fix. It builds nothing if there is no choice.
BuildSpec choose_spec(const std::vector<BuildSpec>& specs, const std::stop_token& stop);

}  // namespace clshrink
