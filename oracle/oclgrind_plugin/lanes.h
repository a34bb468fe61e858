// Instructions that only move lanes about.
#pragma once

#include "oracle/oclgrind_plugin/findings.h"

namespace clshrink::oracle::plugin {

// False if the instruction is of another kind.
bool follow_lanes(const Step& step, Findings& findings);

}  // namespace clshrink::oracle::plugin
