// Gives the verdicts of a target that has a ResultCheck.
#pragma once

#include "oracle/comparison.h"
#include "oracle/oclgrind.h"

namespace clshrink::oracle {

class ResultChecker {
 public:
  using Activity = std::function<void(const std::string&)>;

  explicit ResultChecker(const Target& target);

  // Oclgrind goes first: it is the cheaper question, and only what ends cleanly there may reach a device.
  Verdict check(Oracle& device, const Build& build, const Activity& tell, const std::stop_token& stop);

 private:
  class Inquiry;

  // A CPU device of another vendor than the target's, if this machine has one.
  Oracle* other_device(Oracle& device, const std::stop_token& stop);

  ResultCheck check_;
  Oclgrind oclgrind_;
  std::optional<Oracle> reference_;  // if the user has named a device
  std::optional<std::optional<Oracle>> other_device_;
  std::map<std::string, std::map<std::string, std::optional<std::string>>> macros_;  // by the build options
};

}  // namespace clshrink::oracle
