// What passes offer. All places are token indices in the kernel that was analysed.
#pragma once

#include <string>
#include <vector>

#include "passes/edit/kernel.h"

namespace clshrink::passes {

// How readily a change loses a failure that depends on the tokens it removes.
// Where a change loses the failure, a riskier change of the same tokens is taken to lose it too.
enum class Risk : std::uint8_t {
  cosmetic,  // the compiler should generate the same code
  slight,    // the meaning stays, as with inlining
  moderate,  // a value is replaced, but the optimiser cannot see through it
  high,      // what used or fed the tokens stays, but may be folded or dead
  full,      // the code is gone
};
constexpr std::size_t risk_count = 5;

// New tokens with spaces between them, or a copy of tokens that exist.
// A token that starts with '$' stands for a name that the kernel does not use yet.
// One that starts with '@' is not written: it only tells apart insertions that are otherwise the same.
struct Insertion {
  std::string text;
  Span copy;
  bool operator==(const Insertion&) const = default;
};

// Replaces a span, which may be empty. A comma left before a closing bracket or ';' goes by itself.
struct Edit {
  Span span;
  std::vector<Insertion> pieces;
  bool operator==(const Edit&) const = default;
};

// What the reducer has to know of some passes.
enum class PassRole : std::uint8_t {
  ordinary,
  removes_unused,        // declarations that nothing mentions, which no failure should need
  deletes_text,          // whole lines or tokens, with no regard to the grammar
  lowers_count,          // a loop's bound or an array's size
  folds_constants,       // writes a number in the place of what gives it
  makes_plain_function,  // of the last kernel function
};

struct Change {
  enum class Scheduling : std::uint8_t {
    any,
    solo,   // it can lose a failure in any part of the kernel, so it would mislead in a group
    first,  // solo, and before any group, since it makes the later builds quicker
    probe,  // replaces the whole kernel: tried before all others, and its rejection says nothing of any token
  };

  std::string pass;
  Risk risk = Risk::full;
  std::vector<Edit> edits;
  std::vector<Index> needs;  // tokens that no other change in the same candidate may remove
  Scheduling scheduling = Scheduling::any;
  bool may_enlarge = false;  // it could raise an array's size or a loop's count
  PassRole role = PassRole::ordinary;
  bool may_be_invalid = false;  // as with templates, where only a parse can tell
};

// Code that is dead once all of `uses` are gone, and how to remove it.
struct RemovableWhenUnused {
  std::vector<Index> uses;
  std::vector<Edit> edits;
  Risk risk = Risk::full;
};

// Large kernels are offered only coarse changes at first. The finest has every change that there is.
enum class Granularity : std::uint8_t { declarations, statements, expressions, tokens };

struct Analysis {
  std::vector<Change> changes;
  std::vector<RemovableWhenUnused> removable;
  // For each token, how much it gives the compiler to do, with inlining and unrolling. Only for a costly kernel.
  std::vector<float> work;
  std::vector<Span> optimised_away;  // what an optimiser drops
};

}  // namespace clshrink::passes
