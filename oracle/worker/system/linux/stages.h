// A compiler may run each of its stages as a program of its own, and say nothing when one dies. Under ptrace, a program
// stops once more before it ends, and can still tell its name and its stack.
#pragma once

#include <sys/types.h>

#include <map>
#include <set>
#include <string>

namespace clshrink::worker {

// "SIGSEGV", for a signal by which a program dies of its own fault. Empty for any other.
std::string_view name_of_fault(int signal);

class Stages {
 public:
  explicit Stages(pid_t compiler) : compiler_(compiler) {}

  // For a traced thread that wait() has reported as stopped.
  void note_stop(pid_t thread, int status);

  // The first program that crashed, or else the last that failed with a message. Stages may run side by side, so others
  // can succeed after it. Empty if it is the compiler itself.
  const std::string& failed_stage() const { return failed_stage_; }
  // Its stack as lines for the log, if it crashed.
  const std::string& stack() const { return stack_; }

 private:
  void note_end(pid_t thread, int status);

  pid_t compiler_;
  std::map<pid_t, int> last_signals_;
  std::set<pid_t> parents_of_failures_;
  bool has_crashed_ = false;
  std::string failed_stage_, stack_;
};

}  // namespace clshrink::worker
