// In which programs and libraries of the compiler a build has spent its cost.
#pragma once

#include <string>
#include <vector>

#include "oracle/profile.h"

namespace clshrink {

struct StageCost {
  std::string name;          // "cicc", "libigc.so.1"
  std::string architecture;  // empty unless a program's command line names one
  Cost cost;                 // its memory is what it has added to the peak
};

// The one with the most of `resource` first. None if the build was not sampled.
std::vector<StageCost> stages_in(const oracle::Profile& profile, Resource resource);

}  // namespace clshrink
