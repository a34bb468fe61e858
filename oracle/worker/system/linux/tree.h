// Our descendants, and what they use, from /proc.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/worker/system/system.h"

namespace clshrink::worker {

// Parents come before their children.
std::vector<pid_t> descendants();

struct TreeUsage {
  std::uint64_t resident = 0;      // of all together, with shared pages counted once
  std::uint64_t highest_peak = 0;  // of any one: the kernel records it, so it misses no spike
  Duration cpu_time{};             // also of all that have ended
};

TreeUsage measure_descendants();
void forget_peaks();

// The bytes in a line such as "VmRSS:  1612 kB"; 0 if there is none.
std::uint64_t kilobyte_field(const std::string& text, std::string_view name);

}  // namespace clshrink::worker
