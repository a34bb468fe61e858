#include "oracle/worker/system/linux/stages.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include <csignal>
#include <iomanip>
#include <map>
#include <sstream>

#include "oracle/worker/protocol/message.h"
#include "oracle/worker/system/linux/libdw.h"
#include "oracle/worker/system/linux/trace.h"
#include "oracle/worker/system/scratch.h"

namespace clshrink::worker {
namespace {

namespace fs = std::filesystem;

// In the form of glibc's backtrace. One bug faults at various places of a function, so a frame is named by the start of
// its function, and has its exact offset in brackets.
std::string stack_at_death(pid_t thread, int signal) {
  constexpr std::size_t max_frames = 256;
  static const std::map<int, const char*> faults{{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"},
                                                 {SIGFPE, "SIGFPE"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}};
  if (!faults.contains(signal) || !has_libdw()) return "";
  std::ostringstream text;
  text << '\n' << stack_heading << faults.at(signal) << ":\n" << std::hex << std::setfill('0');
  for (const StackFrame& frame : ProcessImage(thread).stack_of_stopped(thread, max_frames))
    text << fs::path(frame.file).filename().string() << '(' << frame.symbol << "+0x" << frame.function << ") [0x"
         << std::setw(8) << frame.offset << "]\n";
  return text.str();
}

}  // namespace

Stages::Stages(pid_t compiler) : compiler_(compiler) {
  constexpr long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXIT;
  are_threads_traced = ptrace(PTRACE_SEIZE, compiler, nullptr, options) == 0;
}

Stages::~Stages() { are_threads_traced = false; }

void Stages::resume(pid_t thread, int status) {
  if (unsigned long ending = 0;
      status >> 16 == PTRACE_EVENT_EXIT && ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &ending) == 0)
    note_end(thread, static_cast<int>(ending));
  release_thread(thread, status);
}

void Stages::note_end(pid_t thread, int status) {
  if (thread == compiler_ || (has_failed_ && status != 0)) return;
  has_failed_ = status != 0;
  std::error_code ignored;
  const fs::path program = fs::read_symlink("/proc/" + std::to_string(thread) + "/exe", ignored);
  failed_stage_ = has_failed_ ? program.filename().string() : "";
  stack_ = WIFSIGNALED(status) ? stack_at_death(thread, WTERMSIG(status)) : "";
}

}  // namespace clshrink::worker
