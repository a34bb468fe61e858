// Changes that keep the kernel's meaning, each tried on the real compiler.
#pragma once

#include <functional>

#include "reducer/commands/fix/fixes.h"
#include "reducer/engine/problem/problem.h"

namespace clshrink {

struct FixSearch {
  using Listener = std::function<void(const std::string&)>;

  const Problem& problem;
  Runner& runner;  // for target_for_fixes()
  ParserClient& passes;
  std::stop_token stop, stop_check;            // the check of a fix's output may go on for longer than the search
  std::shared_ptr<const CostProfile> profile;  // of a blow-up, if it is known already
  std::optional<Seconds> budget;

  Listener on_step, on_verdict = [](const std::string& /*verdict*/) {};
  std::function<void()> on_fix = [] {};
  std::function<void()> on_searched = [] {};  // all that is left is to check the fixes
};

// Adds to `found` as it goes, so that it keeps all when this throws Interrupted or UnusableTarget.
void find_fixes(const FixSearch& search, Fixes& found);

}  // namespace clshrink
