#pragma once

#include <atomic>
#include <thread>

#include "oracle/base/stop.h"

namespace clshrink {

// Turns Ctrl-C, SIGTERM and SIGHUP into stop requests. It must be made before any other thread, since it blocks them.
class Signals {
 public:
  Signals();
  ~Signals();

  StopTokens stops() const { return {first_.get_token(), second_.get_token()}; }
  int received() const { return received_; }  // the first, or 0

 private:
  std::stop_source first_, second_;
  std::atomic<int> received_ = 0;
  std::jthread listener_;
};

}  // namespace clshrink
