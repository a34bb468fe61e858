#include "oracle/worker/system/system.h"

#include <map>
#include <optional>
#include <utility>

#include "oracle/worker/system/linux/libdw.h"
#include "oracle/worker/system/linux/tree.h"
#include "oracle/worker/system/scratch.h"

namespace clshrink::worker {
namespace {

namespace fs = std::filesystem;

struct Thread {
  pid_t process = 0, id = 0;
  long ticks = 0;  // of CPU time
};

// A thread that sleeps is left alone: it costs nothing, and a stop would end some system calls with EINTR.
std::vector<Thread> running_threads() {
  std::vector<Thread> threads;
  for (const pid_t process : descendants()) {
    std::error_code error;
    for (fs::directory_iterator task(proc(process) / "task", error), end; task != end; task.increment(error)) {
      if (const Stat stat = stat_of(task->path()); stat.state == 'R')
        threads.push_back({process, std::stoi(task->path().filename()), stat.own_ticks});
    }
  }
  return threads;
}

}  // namespace

struct Unwinder::State {
  std::map<pid_t, long> ticks;  // of each thread, when it was last seen running
  std::optional<ProcessImage> image;
};

bool can_sample_drivers() { return true; }

Unwinder::Unwinder() : state_(std::make_unique<State>()) {}
Unwinder::~Unwinder() = default;

std::vector<StackFrame> Unwinder::busy_stack(std::size_t max_frames) {
  if (!has_libdw()) return {};
  std::optional<Thread> busiest;
  for (Thread thread : running_threads()) {
    const long before = std::exchange(state_->ticks[thread.id], thread.ticks);
    thread.ticks -= before;
    if (!busiest || thread.ticks > busiest->ticks) busiest = thread;
  }
  if (!busiest) return {};
  if (!state_->image || state_->image->process() != busiest->process) state_->image.emplace(busiest->process);
  return state_->image->stack_of(busiest->id, max_frames);
}

std::string Unwinder::command_line() const {
  return state_->image ? read_file(proc(state_->image->process()) / "cmdline") : "";
}

}  // namespace clshrink::worker
