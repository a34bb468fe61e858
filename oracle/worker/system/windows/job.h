#pragma once

#include <cstdint>
#include <vector>

#include "oracle/worker/system/system.h"
#include "oracle/worker/system/windows/handle.h"

namespace clshrink::worker {

// A Job Object: it holds a process and all that it starts, accounts for them, and ends them even if we are killed.
class Job {
 public:
  Job();

  void adopt(HANDLE process);
  void end();
  Usage usage();
  void forget_peak();

 private:
  std::vector<DWORD> processes() const;
  Duration cpu_time(const std::vector<DWORD>& processes) const;

  Handle job_;
  Usage usage_;
  std::uint64_t recorded_peak_ = 0;  // Windows cannot reset a process's peak, so only a rise in it is news
};

}  // namespace clshrink::worker
