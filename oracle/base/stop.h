#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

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

// Asks for a stop when `stop` does, or once the time has passed.
class DeadlineStop {
 public:
  using Clock = std::chrono::steady_clock;

  DeadlineStop(const std::stop_token& stop, Clock::time_point start, std::optional<Seconds> time)
      : relay_(stop, [this] { source_.request_stop(); }) {
    if (!time) return;
    timer_ = std::jthread([this, deadline = start + *time](const std::stop_token& cancelled) {
      if (sleep_unless_stopped(deadline - Clock::now(), cancelled)) source_.request_stop();
    });
  }
  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> relay_;
  std::jthread timer_;
};

}  // namespace clshrink
