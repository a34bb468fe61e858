// A compiler may run each of its stages as a program of its own, and say nothing when one dies. Under ptrace, a program
// stops once more before it ends, and can still tell its name and its stack.
#pragma once

#include <sys/types.h>

#include <string>

namespace clshrink::worker {

class Stages {
 public:
  // Traces `compiler` and all that it starts from now on. Where ptrace is forbidden, it learns nothing.
  explicit Stages(pid_t compiler);
  Stages(const Stages&) = delete;
  Stages& operator=(const Stages&) = delete;
  ~Stages();

  // For a thread that wait() has reported as stopped.
  void resume(pid_t thread, int status);

  // The first program that failed after the last that succeeded. Empty if that is the compiler itself.
  const std::string& failed_stage() const { return failed_stage_; }
  // Its stack as lines for the log, if a signal ended it.
  const std::string& stack() const { return stack_; }

 private:
  void note_end(pid_t thread, int status);

  pid_t compiler_;
  bool has_failed_ = false;
  std::string failed_stage_, stack_;
};

}  // namespace clshrink::worker
