// The simulator that every kernel must pass before it runs on a device.
#pragma once

#include "oracle/oracle.h"

namespace clshrink::oracle {

// For a kernel that does not end cleanly on the reference: a source error at the stage "reference".
Verdict as_refusal(const Verdict& verdict, const std::string& message);

// Whether Oclgrind's complaint is of an unset value, which may be a false alarm.
bool doubts_a_value(const Verdict& verdict);

class Oclgrind {
 public:
  // Throws UnusableTarget, and says what to install, if it is missing.
  Oclgrind();

  // Unoptimised, with the checks for races, unset values and bad addresses. Unless the kernel ends cleanly, the verdict
  // is a refusal, whose message says what is wrong and where.
  Run run(Build build, const LaunchData& launch, Seconds deadline, const std::stop_token& stop = {});

 private:
  Oracle oracle_;
};

}  // namespace clshrink::oracle
