// What the reduction of a blow-up asks of Clang. Places are token indices, and any edit may leave the kernel invalid.
#pragma once

#include <set>

#include "passes/edit/change.h"
#include "passes/edit/options.h"

namespace clshrink::passes {

using Edits = std::vector<Edit>;

// In new code, this word stands before a block that is to be repeated.
constexpr const char* repeat_marker = "__clshrink_repeat";

template <class Answer>
struct AboutKernel {
  using Reply = Answer;
  Text kernel;
  Dialect dialect;
};

struct Weight {
  std::set<std::string> faults;  // see Faults
  double instructions = 0;       // with inlining and unrolling, and without what an optimiser drops; an estimate
  // The declarations that a further copy of the program needs, and the names that it must change in them.
  struct Copied {
    std::vector<Span> items;
    std::set<std::string> names;
  };
  Copied kernels, functions;  // the kernel functions alone; and with them all that might not be inlined
  bool has_counter = true;    // the compiler knows __COUNTER__, which NVRTC does not
};
using Weigh = AboutKernel<Weight>;

// Edits that each leave one part of a program, with all that it needs.
struct ProgramParts {
  std::vector<Edits> roots;  // one kernel function, one instance of it, or one variable; the heaviest first
  // Fair samples of the kernel functions, and of the other functions that nothing calls. Empty if those are few.
  Edits some_kernels, some_uncalled;
  Edits stand_ins;  // for the large functions, so that only the code around their calls is left
};
using FindParts = AboutKernel<ProgramParts>;

// Edits that each leave one function, and a new kernel function that repeats a call of it. Each call works on the
// results of the one before. The function with the most of the estimate comes first.
struct Chain {
  Edits edits;
  Edits uniform;            // with no branches between the calls, and the same values in all work-items
  Edits once;               // with a single call, and arrays that follow the user's sizes
  double instructions = 0;  // of one call
};
using FindChains = AboutKernel<std::vector<Chain>>;

// The places that may set the amount of code.
struct Counts {
  struct Loop {
    Span bound;
    long trips = 0;
    bool may_grow = false;  // no array would be too short for more trips
  };
  std::vector<Loop> loops;     // the unrolled ones that hold most of the code, outer ones first
  std::vector<Index> numbers;  // in the head of a loop, an array's size, a template's arguments or a constant's value
  Edits repeated_body;         // of the heaviest kernel function
  Edits forced_inlining;       // of all functions, since a compiler may stop inlining at some size
};
using FindCounts = AboutKernel<Counts>;

// Edits that leave only the first few of each run of like statements, cases or initialisers. There is a list for each
// top-level declaration.
using ThinRuns = AboutKernel<std::vector<Edits>>;

Weight weigh(const Weigh& request);
ProgramParts find_parts(const FindParts& request);
std::vector<Chain> find_chains(const FindChains& request);
Counts find_counts(const FindCounts& request);
std::vector<Edits> thin_runs(const ThinRuns& request);

}  // namespace clshrink::passes
