// What the capture layer needs of an operating system. linux/ and windows/ each provide all of it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

#include "oracle/base/variables.h"

namespace clshrink::oracle::capture {

// From bytes that the program gave, which need not be valid text.
std::filesystem::path path_from(const std::string& name);

// In binary, and not for the program's children. Null if that fails.
std::FILE* open_file(const std::filesystem::path& file, bool for_writing);

// Excludes other threads and other processes.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  std::intptr_t handle_;
};

Environment programs_environment();
std::string program_name();
// Without the layer itself.
std::vector<std::string> loaded_libraries();

// Runs `action` if the program exits of its own accord, and not if one of the driver's threads ends it. No other thread
// then holds `mutex`. To be called once.
void at_programs_exit(void (*action)(), std::mutex& mutex);

// One of the variables in protocol.h, as it was at the first call: the program may change its environment.
inline const std::string& setting(const char* variable) {
  static const auto& at_start =
      *new Environment(programs_environment());  // other threads go on while the program exits
  static const auto& unset = *new std::string;
  const auto found = at_start.find(variable);
  return found != at_start.end() ? found->second : unset;
}

}  // namespace clshrink::oracle::capture
