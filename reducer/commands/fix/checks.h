// Tells of each fix, and finds out what it does to the kernel's output and to its registers.
#pragma once

#include <future>
#include <mutex>
#include <optional>

#include "reducer/commands/fix/goal.h"
#include "reducer/commands/fix/output_checker.h"

namespace clshrink {

class FixChecks {
 public:
  FixChecks(const FixSearch& search, const Goal& goal, Fixes& found) : search_(search), goal_(goal), found_(found) {}

  // Adds it to the fixes. One with no `sites` leaves the code as it is. The original of a blow-up is slow to run too,
  // so there a mere hint is checked while the search goes on. Its sites must last as long as this object.
  void add(Fix fix, const FixSites& sites = {});
  // Waits for those checks.
  void finish();
  // It takes a build for each fix, and one of the original.
  void count_registers();

 private:
  std::future<OutputCheck> start_check(const Fix& fix, const FixSites& sites);

  const FixSearch& search_;
  const Goal& goal_;
  Fixes& found_;
  std::optional<OutputChecker> checker_;
  std::mutex checker_mutex_;
  std::vector<std::pair<std::string, std::future<OutputCheck>>> running_;  // by the fix's name; last, so they end first
};

}  // namespace clshrink
