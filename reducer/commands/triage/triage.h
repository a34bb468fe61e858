// The whole job in one folder and one budget: a fix, the reduction, the cause and the report. See docs/triage.md.
#pragma once

#include <array>
#include <exception>

#include "reducer/commands/explain/explanation.h"
#include "reducer/commands/reduce/reduce.h"
#include "reducer/commands/report/report.h"
#include "reducer/engine/result/saved_result.h"

namespace clshrink {

inline constexpr std::array triage_steps{"building your kernel", "looking for a fix", "shrinking the kernel",
                                         "looking for the cause", "writing the report"};
constexpr const char* triage_page = "index.html";
constexpr const char* triage_fixes = "fix";

struct TriageSettings {
  ReduceOptions effort;
  bool anonymise = false;
};

struct Triaged {
  SavedResult reduced;     // it has no kernel if the budget has ended after the first look at a blow-up
  std::string first_look;  // what that has cost, in words
  Fixes fixes;
  Explanation explanation;
  std::optional<WrittenReport> report;
  std::string why_no_report;
  bool is_anonymous = false, has_page = false;
  std::vector<std::string> failed_steps;  // a sentence for each
  std::exception_ptr error;               // of a failed step that decides the exit status
};

// `announce` gets the index of each step as it begins. After a stop, the result has what was found so far, and so it
// has after a step that fails. Throws as reduce() does, unless a kernel has been saved by then.
Triaged triage(BuildSpec spec, const std::filesystem::path& folder, const TriageSettings& settings,
               const Progress& progress, const std::function<void(std::size_t)>& announce, const StopTokens& stops);

}  // namespace clshrink
