// Builds the original once to learn what counts as a fix, and then changed forms of it.
#pragma once

#include "reducer/fix/problem.h"

namespace clshrink {

class TrialBuilder {
 public:
  TrialBuilder(const Problem& problem, std::stop_token stop);

  const oracle::Verdict& original() const { return original_; }
  bool original_fails() const { return original_fails_; }
  const Limits& limits() const { return limits_; }
  const BuildOptions& options() const { return options_; }
  const oracle::Target& target() const { return target_; }

  // As often as a flaky failure asks for. Any thread may call it.
  oracle::Verdict build(const passes::TextEdits& edits, const BuildOptions& options) const;

 private:
  bool is_failure(const oracle::Verdict& verdict) const;
  void watch_original();
  void repeat_original();

  const Problem& problem_;
  std::stop_token stop_;
  oracle::Target target_;
  BuildOptions options_;
  Limits limits_;
  Rate rate_;
  oracle::Verdict original_;
  bool original_fails_ = false;
};

}  // namespace clshrink
