// Where in the compiler a build spent its time and its memory.
#pragma once

#include <set>
#include <string>
#include <vector>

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
};

}  // namespace clshrink::oracle
