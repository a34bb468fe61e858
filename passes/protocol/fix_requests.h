// What `fix` asks of Clang. Places are byte offsets into the text of the request.
#pragma once

#include <map>

#include "passes/protocol/explain_requests.h"

namespace clshrink::passes {

// One way to write code differently with the same meaning, and all the places where it can be done.
struct Refactoring {
  struct Site {
    std::string function;
    Index offset = 0;
    std::string subject;                          // "match_cost()", "the loop"
    TextEdits edits;                              // each within one line
    std::map<std::uint64_t, TextEdits> unrolled;  // for a loop: in their place, the edits that unroll it this often
    TextEdits bypass;          // make the function return at once, to test whether it matters to the output
    std::string device_macro;  // if the host's compiler reads this code too, the edits belong under this macro
    auto operator<=>(const Site&) const = default;
  };

  enum class Role : std::uint8_t {
    defines_inline,  // a hint that mends a mistake of the user's
    hint,            // leaves the code as it is
    rewrite,
    rewrites_jumps,       // changes what a break leaves, or relies on that, so two of these cannot share a function
    turns_optimiser_off,  // a last resort, which is never combined with others
    splits_program,       // each site is a kernel function that is built alone
  };

  std::string name, title;  // "no-unroll", "no unrolling"
  Role role = Role::rewrite;
  bool suits_language = true;
  std::vector<Site> sites;

  bool is_hint() const { return role <= Role::hint; }
};

// Only in functions that a kernel function reaches.
using FindRefactorings = AboutText<std::vector<Refactoring>>;

// Whether the patched text has no new error, and each call in it resolves as it did, for the device and for the host.
struct CheckPatch {
  using Reply = bool;
  std::string original, patched;
  Options options;
};

// What only the host program can make smaller.
struct Bulk {
  struct Array {
    std::string name;
    std::string kernel;  // that holds it in local memory; empty for a table
    Index offset = 0;
    std::uint64_t bytes = 0;
  };

  std::vector<Array> arrays;
  double amount = 0;  // the bytes of all arrays, and the trips of all counted loops
};

using MeasureBulk = AboutText<Bulk>;

std::vector<Refactoring> find_refactorings(const FindRefactorings& request);
bool check_patch(const CheckPatch& request);
Bulk measure_bulk(const MeasureBulk& request);

}  // namespace clshrink::passes
