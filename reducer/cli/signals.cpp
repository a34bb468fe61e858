#include "reducer/cli/signals.h"

#include <pthread.h>

#include <csignal>

namespace clshrink {

Signals::Signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGUSR2}) sigaddset(&signals, signal);
  struct sigaction hang_up = {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // or it runs under nohup
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A file size limit should read as a full disk, not end us.
  std::signal(SIGXFSZ, SIG_IGN);

  listener_ = std::jthread([this, signals](const std::stop_token& ended) {
    using Clock = std::chrono::steady_clock;
    // timeout(1) and some terminals send one signal twice, to the process and to its group.
    constexpr std::chrono::milliseconds echo(300);
    Clock::time_point first_time;
    for (int signal = 0; sigwait(&signals, &signal) == 0 && !ended.stop_requested();) {
      if (received_ == 0) {
        received_ = signal;
        first_time = Clock::now();
        first_.request_stop();
      } else if (Clock::now() - first_time > echo) {
        second_.request_stop();
      }
    }
  });
}

Signals::~Signals() {
  listener_.request_stop();
  pthread_kill(listener_.native_handle(), SIGUSR2);
}

}  // namespace clshrink
