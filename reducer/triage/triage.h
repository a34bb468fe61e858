// The whole job in one folder and one budget: a fix, the reduction, the cause and the report. See docs/triage.md.
#pragma once

#include <array>

#include "reducer/explain/explanation.h"
#include "reducer/reduction/reduce.h"
#include "reducer/report/report.h"
#include "reducer/result/saved_result.h"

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
  SavedResult reduced;
  Fixes fixes;
  Explanation explanation;
  std::optional<WrittenReport> report;
  std::string why_no_report;
  bool is_anonymous = false;
};

// `announce` gets the index of each step as it begins. After a stop, the result has what was found so far. Throws as
// reduce() does.
Triaged triage(BuildSpec spec, const std::filesystem::path& folder, const TriageSettings& settings,
               const Progress& progress, const std::function<void(std::size_t)>& announce, const StopTokens& stops);

}  // namespace clshrink
