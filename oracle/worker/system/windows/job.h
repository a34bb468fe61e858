#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "oracle/worker/system/system.h"
#include "oracle/worker/system/windows/handle.h"

namespace clshrink::worker {

struct Thread {
  DWORD process = 0, id = 0;
};

Duration cpu_time_of(const Thread& thread);

// A Job Object: it holds a process and all that it starts, accounts for them, and ends them even if we are killed.
// Only one may exist at a time.
class Job {
 public:
  Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  static const Job& current();

  // Returns the process, which `prepare` sees before it runs. Throws std::runtime_error.
  Handle start(const std::vector<std::string>& command, STARTUPINFOW startup, DWORD flags, const wchar_t* folder,
               const std::function<void(HANDLE)>& prepare = {});
  void end();
  // Lets the processes that are left outlive us.
  void release();

  std::vector<Thread> threads() const;
  Usage usage();
  void forget_peak();

 private:
  void set_limits(DWORD flags);
  std::vector<DWORD> processes() const;
  Duration cpu_time() const;

  Handle job_;
  Usage usage_;
  std::uint64_t recorded_peak_ = 0;  // Windows cannot reset a process's peak, so only a rise in it is news
};

// A process that dies of an exception has the exception's code, which has the top bit set. So has exit(-1).
inline bool is_exception(DWORD exit_code) { return exit_code >= 0x80000000 && exit_code < 0xFFFF0000; }

// Each is NAME=value. Children inherit them.
void set_environment(const std::vector<std::string>& settings);

// For a process that this thread has started with DEBUG_ONLY_THIS_PROCESS. Windows pauses it at each exception, new
// thread and new DLL, until this function lets it go on. Returns when the time is over or the process has ended.
// After an exception that nobody handles, it ends the process, and gives the stack in the form that glibc prints.
std::string debug(HANDLE process, std::chrono::milliseconds at_most);

// Makes a 64-bit process that has not run yet load `dll` before any other, by adding it to the import table in its
// memory. The path must be ASCII, and the DLL must export something. Throws std::runtime_error.
void import_first(HANDLE suspended_process, const std::string& dll);

}  // namespace clshrink::worker
