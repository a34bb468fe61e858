#pragma once

#include "oracle/launch_data.h"
#include "passes/protocol/run_requests.h"

namespace clshrink {

// A launch of `side` work-items in each dimension, with data from a fixed seed. Every integer argument is `side`, since
// most are sizes, and every integer in a buffer is less, since many are indices. Nothing if an argument cannot be made
// up.
std::optional<oracle::LaunchData> made_up_launch(const passes::KernelFunction& kernel, unsigned side);

}  // namespace clshrink
