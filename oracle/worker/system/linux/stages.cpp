#include "oracle/worker/system/linux/stages.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include <csignal>
#include <iomanip>
#include <sstream>

#include "oracle/worker/protocol/message.h"
#include "oracle/worker/system/linux/libdw.h"
#include "oracle/worker/system/linux/tree.h"
#include "oracle/worker/system/scratch.h"

namespace clshrink::worker {
namespace {

namespace fs = std::filesystem;

// In the form of glibc's backtrace. One bug faults at various places of a function, so a frame is named by the start of
// its function, and has its exact offset in brackets.
std::string stack_at_death(pid_t thread, int signal) {
  constexpr std::size_t max_frames = 256;
  if (!has_libdw()) return "";
  std::ostringstream text;
  text << '\n' << stack_heading << name_of_fault(signal) << ":\n" << std::hex << std::setfill('0');
  for (const StackFrame& frame : ProcessImage(thread).stack_of_stopped(thread, max_frames))
    text << fs::path(frame.file).filename().string() << '(' << frame.symbol << "+0x" << frame.function << ") [0x"
         << std::setw(8) << frame.offset << "]\n";
  return text.str();
}

}  // namespace

void Stages::note_stop(pid_t thread, int status) {
  if (status >> 16 == 0) last_signals_[thread] = WSTOPSIG(status);
  if (unsigned long ending = 0;
      status >> 16 == PTRACE_EVENT_EXIT && ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &ending) == 0 && ending != 0)
    note_end(thread, static_cast<int>(ending));
}

void Stages::note_end(pid_t thread, int status) {
  const std::string facts = read_file(proc(thread) / "status"), group = line_after(facts, "Tgid:");
  const auto process = group.empty() ? thread : static_cast<pid_t>(number_in(group));
  // A wrapper's `grep -q` fails too, but that is an answer and no error.
  const bool is_silent = !WIFSIGNALED(status) && line_after(read_file(proc(thread) / "io"), "wchar: ") == "0";
  const bool passes_on_failure = parents_of_failures_.contains(process);
  if (has_crashed_ || process == compiler_ || (is_silent && !passes_on_failure)) return;
  parents_of_failures_.insert(static_cast<pid_t>(number_in(line_after(facts, "PPid:"))));
  // All threads of a process end with its signal, and only the one that received it has the crash on its stack.
  has_crashed_ =
      WIFSIGNALED(status) && !name_of_fault(WTERMSIG(status)).empty() && last_signals_[thread] == WTERMSIG(status);
  if (passes_on_failure && !has_crashed_) return;
  std::error_code ignored;
  failed_stage_ = fs::read_symlink(proc(thread) / "exe", ignored).filename();
  if (has_crashed_) stack_ = stack_at_death(thread, WTERMSIG(status));
}

}  // namespace clshrink::worker
