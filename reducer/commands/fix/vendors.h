// What `fix` knows of particular compilers.
#pragma once

#include <stop_token>

#include "oracle/target.h"
#include "passes/language/language.h"
#include "reducer/engine/builds/runner.h"

namespace clshrink {

struct OptionChange {
  std::string title;
  BuildOptions options;  // all of them
  bool turns_optimiser_off = false;
};

// Less optimisation, or more room. None allows other results, or only reaches a stage that is not among the
// `slow_stages`, if those are known.
std::vector<OptionChange> option_changes(const BuildOptions& options, oracle::DeviceInfo facts,
                                         const passes::Language& language, const Argv& slow_stages);

// What makes the compiler log its use of registers. Empty if that is not known.
BuildOptions options_for_register_use(oracle::DeviceInfo facts);

// A macro that this compiler defines, and those of other vendors do not. Empty if none is known.
std::string vendor_macro(Runner& runner, const BuildOptions& options, const std::stop_token& stop);

}  // namespace clshrink
