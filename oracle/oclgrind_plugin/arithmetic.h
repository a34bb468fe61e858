// The doubts of instructions and built-ins that only compute.
#pragma once

#include "oracle/oclgrind_plugin/findings.h"

namespace clshrink::oracle::plugin {

void follow_arithmetic(const Step& step, const Plan& plan);

// Reports the operations that the standard leaves undefined for their operands, and takes the value from their results.
void check_operands(const Step& step, const Plan& plan, Findings& findings);

}  // namespace clshrink::oracle::plugin
