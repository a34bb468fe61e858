// The passes as the search needs them: a crash in Clang or in one pass costs a warning, never the run.
#pragma once

#include <functional>
#include <stop_token>

#include "passes/requests.h"
#include "reducer/search/search.h"

namespace clshrink {

class PassesProcess;

class GuardedSyntax {
 public:
  using Warn = std::function<void(const std::string&)>;

  GuardedSyntax(PassesProcess& passes, const passes::Kernel& kernel, const std::vector<std::string>& options, Warn warn,
                std::stop_token stop);

  // Its `is_valid` lasts for as long as this object does.
  Survey survey(const passes::Kernel& kernel, passes::Grain grain);

 private:
  passes::Analysis analyse(passes::Analyse request, bool is_parsed);
  std::optional<passes::Analysis> skip_broken_passes(passes::Analyse& request);
  bool is_valid(const passes::Kernel& kernel, const std::optional<passes::Faults>& allowed);
  void warn_once(const std::string& warning);

  PassesProcess& passes_;
  Warn warn_;
  std::stop_token stop_;
  passes::Dialect dialect_;
  std::optional<bool> is_input_clean_;  // then so is every kernel that the search makes of it
  std::set<std::string> skipped_passes_, warnings_;
};

}  // namespace clshrink
