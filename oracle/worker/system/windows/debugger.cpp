// Takes the stack of a driver's crash from outside. MSVC's abort() skips every handler and filter in its own process,
// and only a debugger is told of it.
#include <iomanip>
#include <sstream>

#include "oracle/worker/protocol/message.h"
#include "oracle/worker/system/windows/dbghelp.h"
#include "oracle/worker/system/windows/job.h"

namespace clshrink::worker {
namespace {

std::string stack_of_crash(const DEBUG_EVENT& event) {
  constexpr std::size_t max_frames = 256;
  std::ostringstream text;
  text << '\n' << stack_heading << "exception 0x" << std::hex << std::setfill('0') << std::uppercase;
  text << std::setw(8) << event.u.Exception.ExceptionRecord.ExceptionCode << ":\n" << std::nouppercase;
  bool is_caller = false;
  for (const StackFrame& frame : ProcessImage(event.dwProcessId).stack_of(event.dwThreadId, max_frames)) {
    const std::uint64_t offset = frame.offset + (is_caller ? 1 : 0);  // glibc names a caller by its return address
    text << frame.file << "(+0x" << offset << ") [0x" << std::setw(8) << offset << "]\n";
    is_caller = true;
  }
  return text.str();
}

// The process handles its own exceptions. But a bad handle raises one only under a debugger, and is otherwise harmless.
DWORD answer_to(const DEBUG_EVENT& event) {
  const bool is_passed_on = event.dwDebugEventCode == EXCEPTION_DEBUG_EVENT &&
                            event.u.Exception.ExceptionRecord.ExceptionCode != EXCEPTION_INVALID_HANDLE;
  return is_passed_on ? DBG_EXCEPTION_NOT_HANDLED : DBG_CONTINUE;
}

void close_file_of(const DEBUG_EVENT& event) {
  const Handle file(event.dwDebugEventCode == CREATE_PROCESS_DEBUG_EVENT ? event.u.CreateProcessInfo.hFile
                    : event.dwDebugEventCode == LOAD_DLL_DEBUG_EVENT     ? event.u.LoadDll.hFile
                                                                         : nullptr);
}

}  // namespace

std::string debug(HANDLE process, std::chrono::milliseconds at_most) {
  // A process that is killed may send no last event, so the waits are short and its end is polled between them.
  constexpr DWORD poll_milliseconds = 3;
  using Clock = std::chrono::steady_clock;
  const auto end = Clock::now() + at_most;
  std::string stack;
  while (Clock::now() < end && WaitForSingleObject(process, 0) == WAIT_TIMEOUT) {
    DEBUG_EVENT event;
    if (!WaitForDebugEvent(&event, poll_milliseconds)) continue;
    close_file_of(event);
    if (event.dwDebugEventCode == EXCEPTION_DEBUG_EVENT && event.u.Exception.dwFirstChance == 0 &&
        event.dwProcessId == GetProcessId(process)) {
      stack += stack_of_crash(event);
      TerminateProcess(process, event.u.Exception.ExceptionRecord.ExceptionCode);
    }
    ContinueDebugEvent(event.dwProcessId, event.dwThreadId, answer_to(event));
  }
  return stack;
}

}  // namespace clshrink::worker
