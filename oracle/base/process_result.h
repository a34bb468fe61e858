#pragma once

#include <string>

#include "oracle/base/units.h"

namespace clshrink {

enum class Ending { exited, signalled, memory_limit, time_limit, scratch_limit };

struct ProcessResult {
  Ending ending = Ending::exited;
  int code = 0;        // the exit status, or the signal
  std::string output;  // stdout and stderr together, capped
  Cost cost;
};

}  // namespace clshrink
