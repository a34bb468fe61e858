// Our descendants, and what they use, from /proc.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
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

std::filesystem::path proc(pid_t pid);  // its folder

struct Stat {
  char state = 0;
  pid_t parent = 0;
  long own_ticks = 0, childrens_ticks = 0;  // of CPU time; the second of the children that it has waited for
};
Stat stat_of(const std::filesystem::path& folder);

// The rest of the line that starts with `start`; empty if there is none.
std::string line_after(const std::string& text, const std::string& start);
std::uint64_t number_in(const std::string& text);
// The bytes in a line such as "VmRSS:  1612 kB"; 0 if there is none.
std::uint64_t kilobyte_field(const std::string& text, const std::string& name);

}  // namespace clshrink::worker
