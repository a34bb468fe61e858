// What `clshrink capture` has asked for.
#pragma once

#include "oracle/capture_layer/system.h"

namespace clshrink::oracle::capture {

// One of the variables in protocol.h, as it was at the first call: the program may change its environment.
inline const std::string& setting(const char* variable) {
  static const auto& at_start =
      *new Environment(programs_environment());  // other threads go on while the program exits
  static const auto& unset = *new std::string;
  const auto found = at_start.find(variable);
  return found != at_start.end() ? found->second : unset;
}

}  // namespace clshrink::oracle::capture
