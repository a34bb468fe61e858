// Unwinding with elfutils' libdw. It is loaded on first use, so that the worker also starts where it is missing.
#pragma once

#include <sys/types.h>

#include <vector>

#include <chrono>
#include "oracle/worker/system/system.h"

struct Dwfl;

namespace clshrink::worker {

// False if libdw is not installed, or its headers were not when the worker was built.
bool has_libdw();

// Keeps what libdw has parsed of one process's libraries. Needs has_libdw().
class ProcessImage {
 public:
  explicit ProcessImage(pid_t process) : process_(process) {}
  ProcessImage(const ProcessImage&) = delete;
  ProcessImage& operator=(const ProcessImage&) = delete;
  ~ProcessImage();

  pid_t process() const { return process_; }
  std::vector<StackFrame> stack_of(pid_t thread, std::size_t max_frames);
  std::vector<StackFrame> stack_of_stopped(pid_t thread, std::size_t max_frames);

 private:
  bool read_maps();

  pid_t process_;
  std::chrono::steady_clock::time_point maps_read_;
  bool has_unlisted_code_ = false;
  Dwfl* session_ = nullptr;
};

}  // namespace clshrink::worker
