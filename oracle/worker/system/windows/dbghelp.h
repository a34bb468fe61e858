// Unwinding with Windows' DbgHelp. It needs no debug information, only the tables that each 64-bit module has for
// exceptions, or the frame pointers of 32-bit code.
#pragma once

#include <chrono>
#include <map>

#include "oracle/worker/system/system.h"
#include "oracle/worker/system/windows/modules.h"

namespace clshrink::worker {

// Keeps what DbgHelp has read of one process's modules.
class ProcessImage {
 public:
  explicit ProcessImage(DWORD id);
  ProcessImage(const ProcessImage&) = delete;
  ProcessImage& operator=(const ProcessImage&) = delete;
  ~ProcessImage();

  DWORD process() const { return id_; }
  std::vector<StackFrame> stack_of(DWORD thread, std::size_t max_frames);

 private:
  void load_new_modules();
  std::vector<DWORD64> addresses_in(HANDLE suspended_thread, std::size_t max_frames) const;
  StackFrame frame_at(DWORD64 address) const;

  DWORD id_;
  Handle process_;
  BOOL is_32_bit_ = FALSE;
  std::map<DWORD64, Module> modules_;  // by their ends
  std::map<DWORD64, StackFrame> frames_;
  std::chrono::steady_clock::time_point modules_read_;
};

}  // namespace clshrink::worker
