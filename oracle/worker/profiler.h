// Samples a child's stack, and charges each sample with the CPU time and the growth of peak memory since the last.
#pragma once

#include <map>

#include "oracle/worker/protocol/message.h"
#include "oracle/worker/system/system.h"

namespace clshrink::worker {

class Profiler {
 public:
  // How often poll() should be called.
  static constexpr std::chrono::milliseconds period{3};

  // A sample has the innermost `frames` of the stack. `resident` is the memory that the child held before this work.
  Profiler(std::size_t frames, std::uint64_t resident) : max_frames_(frames), charged_{.peak = resident} {}

  // Takes a sample if one is due. With `is_last` one is, so that the profile shows where a limit was crossed.
  void poll(const Usage& usage, bool is_last);

  // A "frame" for each distinct frame: a message of "file", "offset", "function" and "symbol".
  // A "sample" for each sample, in order: microseconds, bytes, and the indices of its frames, innermost first.
  // A "command" whenever that of the sampled process changes: the index of the sample, a space, and the command line.
  const Message& fields() const { return fields_; }

 private:
  bool is_due(const Usage& usage) const;
  std::size_t index_of(const StackFrame& frame);

  std::size_t max_frames_;
  std::size_t samples_ = 0;
  std::string command_;
  std::vector<std::string> uncharged_;  // the frames of samples since the CPU time last rose
  std::chrono::steady_clock::time_point rested_;
  Usage charged_;
  Unwinder unwinder_;
  std::map<StackFrame, std::size_t> indices_;
  Message fields_;
};

}  // namespace clshrink::worker
