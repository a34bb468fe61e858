#include "oracle/worker/system/system.h"

#include <optional>
#include <utility>

#include "oracle/worker/system/windows/dbghelp.h"
#include "oracle/worker/system/windows/job.h"
#include "oracle/worker/system/windows/wine.h"

// It needs windows.h.
#include <mmsystem.h>

namespace clshrink::worker {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

struct Unwinder::State {
  // Windows otherwise wakes us only every 16 ms.
  State() { timeBeginPeriod(1); }
  ~State() { timeEndPeriod(1); }

  // Windows does not tell which threads are running, and counts their CPU time in steps of 16 ms. So the busiest thread
  // stays the same until any count rises.
  void find_busiest() {
    if (Clock::now() - threads_listed > 100ms) {
      threads = Job::current().threads();
      threads_listed = Clock::now();
    }
    Duration most{};
    for (const Thread& thread : threads) {
      const Duration now = cpu_time_of(thread), used = now - std::exchange(cpu_times[thread.id], now);
      if (used > most) most = used, busiest = thread, seen_running = Clock::now();
    }
  }

  std::vector<Thread> threads;
  std::map<DWORD, Duration> cpu_times;
  Thread busiest;
  Clock::time_point threads_listed, seen_running;
  std::optional<ProcessImage> image;
};

// Under Wine a driver is a library of the host, whose frames cannot be seen. Wine also suspends a thread with SIGUSR1,
// which LLVM takes over, so a sample would wait for ever.
bool can_sample_drivers() { return !is_under_wine(); }

Unwinder::Unwinder() = default;
Unwinder::~Unwinder() = default;

std::vector<StackFrame> Unwinder::busy_stack(std::size_t max_frames) {
  if (!state_) state_ = std::make_unique<State>();
  state_->find_busiest();
  if (Clock::now() - state_->seen_running > 50ms) return {};
  const auto [process, thread] = state_->busiest;
  if (!state_->image || state_->image->process() != process) state_->image.emplace(process);
  return state_->image->stack_of(thread, max_frames);
}

std::string Unwinder::command_line() const { return ""; }

}  // namespace clshrink::worker
