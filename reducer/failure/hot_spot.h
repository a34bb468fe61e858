// The part of the compiler in which a build's time or memory runs away.
#pragma once

#include "oracle/verdict.h"

namespace clshrink {

struct HotSpot {
  Resource resource = Resource::memory;
  std::vector<std::string> stack;  // innermost first, out to the start of the thread; empty if there is none
};

// The deepest stack prefix that holds most of the second half of what the build used beyond an empty kernel. Where time
// is spread over a compiler's passes, it is the slowest pass.
// It has no stack without samples, or if the build used too little to tell.
HotSpot find_hot_spot(const oracle::Verdict& verdict, Resource resource, const Cost& empty);

// What one build used in a hot spot.
struct HotCost {
  double amount = 0;
  Seconds time{};  // from the start of the build until it had used that

  // Below 1 if the hot spot holds less of the build's memory than it does of the input's. Such a kernel, when it is
  // made larger, would cross the limit before it reaches the hot spot.
  double purity = 1;

  // Bytes for each second, or the share of the time.
  double rate() const { return amount > 0 ? purity * amount / time.count() : 0; }
};

HotCost cost_in(const HotSpot& spot, const oracle::Profile& profile);

double whole_share(const HotSpot& spot, const oracle::Profile& profile);

// The hot spot's share of what the build used last: the last eighth of its memory, or the last half of its time. A pass
// may run several times, so its share of the whole time counts too.
double final_share(const HotSpot& spot, const oracle::Profile& profile);

// A hot spot with less of a build's time than this is only the slowest of many passes.
constexpr double low_share = 0.3;

// The least that can be told from an allocator's steps, or from a few samples that fall there by chance.
inline double min_measurable(Resource resource) { return resource == Resource::memory ? 16 << 20 : 0.25; }

}  // namespace clshrink
