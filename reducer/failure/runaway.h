// For --blow-up: chooses a limit from one build that was watched for as long as is affordable.
#pragma once

#include <optional>

#include "oracle/verdict.h"

namespace clshrink {

struct Runaway {
  Resource resource = Resource::memory;
  Limits limits;  // only that of the resource counts
};

// A low limit that the build crosses in the place where its cost runs away. Nothing if it costs little.
std::optional<Runaway> find_runaway(const oracle::Verdict& watched, const Cost& empty);

}  // namespace clshrink
