// A kernel that needs a fix, and what is known of its failure.
#pragma once

#include "reducer/engine/input/input.h"
#include "reducer/engine/problem/original_source.h"
#include "reducer/engine/result/saved_result.h"

namespace clshrink {

struct Problem {
  BuildSpec spec;  // with `blow_up`, its limit is too low to judge a fix by, or is not set
  OriginalSource source;
  passes::Options parse_options;
  oracle::DeviceInfo facts;
  Limits default_limits;
  std::vector<std::filesystem::path> launch_files;
  std::string only;  // the name of the one refactoring to try; empty for all, and the options
  // From a reduction.
  std::optional<Rate> rate;
  std::set<OriginalSource::Line> surviving_lines;
  // Without one.
  Input input;

  BuildOptions options() const { return spec.target.takes_options() ? without_headers(spec.options) : BuildOptions(); }
};

// A command without {options} never got the user's options, but has to get those that a fix adds.
oracle::Target target_for_fixes(oracle::Target target);

// These throw the errors of oracle/base/errors.h.
Problem problem_of(const BuildSpec& spec, Runner& runner, ParserClient& passes, const std::stop_token& stop);
Problem problem_of(const SavedResult& reduced, ParserClient& passes, const std::stop_token& stop);

}  // namespace clshrink
