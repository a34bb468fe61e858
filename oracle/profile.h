// Where in the compiler a build spent its time and its memory.
#pragma once

#include <set>
#include <string>
#include <vector>

#include <map>
#include "oracle/base/units.h"

namespace clshrink::oracle {

struct Profile {
  // Both are such as "libigc.so.1+0x75c5e2 (function at 0x75c3e0)", with the function's name if the library has one.
  struct Frame {
    std::string place;     // the call, or the instruction that was running
    std::string function;  // the start of its function
  };
  struct Sample {
    Seconds cpu_time{};              // since the sample before
    Bytes growth;                    // of the peak, since the sample before
    std::vector<std::size_t> stack;  // in `frames`, innermost first
  };

  std::vector<Frame> frames;
  std::vector<Sample> samples;  // in the order of time; none if the worker can get no stacks
  std::set<std::string> files;  // the paths of the frames' libraries
  // By the first sample of each program: the architecture that its command line names, if any.
  std::map<std::size_t, std::string> architectures;
};

// Where an input's build spent its cost, in a form that is small enough to store. Each map gives shares that add up to
// 1, and is empty if that cost is not part of the failure, or could not be sampled.
struct Footprint {
  std::map<std::string, double> time;    // by 64 KB of the compiler's code, such as "libigc.so.1+0x750000"
  std::map<std::string, double> memory;  // by the frame that holds one pass's growth
  Cost start_up;                         // an empty kernel's cost, which is left out
  Seconds stopped_after{};  // if the user's limit on time stopped the input: other builds are compared only that far
  Seconds overtime{};       // see Build; zero if the input was stopped at the limit

  bool empty() const { return time.empty() && memory.empty(); }
};

}  // namespace clshrink::oracle
