// Learns which files a build uses. A seccomp filter stops the traced processes at each system call that names a path.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "oracle/worker/system/system.h"

namespace clshrink::worker {

// For the child, once it is traced. Without a tracer, the calls that it traps would fail.
void trap_calls_on_files();

class Observer {
 public:
  explicit Observer(std::filesystem::path scratch) : scratch_(std::move(scratch)) {}

  // For a thread that wait() has reported as stopped.
  void note_stop(pid_t thread, int status);

  // A debugger or a set-user-ID program does not work while it is traced.
  bool disturbs_child() const { return disturbs_child_; }
  // All since the child started. Nothing if some use may have been missed.
  std::optional<UsedFiles> used_files() const;

 private:
  void note_call(pid_t thread, unsigned long trap);
  void note_use(std::string_view how, const std::string& path);
  bool is_stable(const std::string& path) const;

  std::filesystem::path scratch_;
  std::map<std::string, std::string> identities_;  // of each use, as the file was at that moment
  std::set<std::string> written_;
  bool is_complete_ = true, disturbs_child_ = false;
};

// Changes whenever the file is written or replaced, even by the same bytes. It is quick, unlike state_of().
std::string identity_of(const std::string& path);

}  // namespace clshrink::worker
