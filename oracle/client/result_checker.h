// Gives the verdicts of a target that has a ResultCheck.
#pragma once

#include "oracle/oclgrind.h"

namespace clshrink::oracle {

class ResultChecker {
 public:
  explicit ResultChecker(const Target& target);

  // Oclgrind goes first: it is the cheaper question, and only what ends cleanly there may reach a device.
  Verdict check(Oracle& device, const Build& build, const std::stop_token& stop);

 private:
  ResultCheck check_;
  Oclgrind oclgrind_;
  std::optional<Oracle> reference_;                      // if it is not Oclgrind
  std::map<std::uint64_t, Seconds> longest_clean_runs_;  // by the number of work-items
};

}  // namespace clshrink::oracle
