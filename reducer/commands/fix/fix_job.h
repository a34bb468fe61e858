// One search for fixes, saved in a folder as it goes.
#pragma once

#include "reducer/commands/fix/find_fixes.h"

namespace clshrink {

struct FixJob {
  Problem problem;
  std::unique_ptr<Runner> runner;  // for target_for_fixes()
  std::filesystem::path journal;
  std::optional<std::stop_token> stop_check;  // if the check of a fix that was just found may outlast the search
  // See FixSearch for these.
  std::shared_ptr<const CostProfile> profile;
  std::optional<Seconds> budget;
  std::function<void()> on_searched = [] {};
};

// For a reduced kernel's original. `problem` may have another target or other limits than the reduction had.
FixJob job_for(const SavedResult& reduced, Problem problem, unsigned jobs, const std::stop_token& stop);

// After a stop, it gives the fixes of earlier runs too. Nothing is saved if the original does not
// fail. Throws Interrupted only if it is stopped before the original has been built.
Fixes find_and_save(FixJob& job, const std::filesystem::path& folder,
                    const std::function<void(const std::string&)>& on_step,
                    const std::function<void(const std::string&)>& note, ParserClient& passes,
                    const std::stop_token& stop);

}  // namespace clshrink
