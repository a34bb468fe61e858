#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "oracle/base/units.h"

namespace clshrink {

struct StopTokens {
  std::stop_token search;   // confirm and save the best kernel, then end
  std::stop_token at_once;  // end with what was saved before
};

// Sleeps. False if a stop has cut it short.
inline bool sleep_unless_stopped(Seconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace clshrink
