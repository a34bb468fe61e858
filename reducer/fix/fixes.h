// What `fix` finds. docs/fix.md describes it.
#pragma once

#include "oracle/base/build_options.h"
#include "oracle/verdict.h"
#include "reducer/fix/original_source.h"

namespace clshrink {

// An anonymous report shows `what`, so all that is the user's own goes in `where`.
struct Remark {
  std::string what, where;
};

// The original and the fixed kernel, run on the same data.
struct OutputCheck {
  enum class Outcome : std::uint8_t { same, not_run, differs };  // in the order of their rank
  Outcome outcome = Outcome::not_run;
  std::string detail;  // what was run on which data, or why nothing was
  std::optional<Seconds> time, original_time;
};

struct Fix {
  std::string name;  // "noinline"; that of its patch too
  Remark change;
  Cost cost;             // of its build
  BuildOptions options;  // to build it with
  Patch patch;           // empty for an option
  bool needs_other_options = false, turns_optimiser_off = false;
  OutputCheck output;
  passes::TextEdits edits;
  std::string guard;  // a macro that only this compiler defines, if there is a patch that uses it
  Patch guarded_patch;

  bool is_usable() const { return output.outcome != OutputCheck::Outcome::differs; }
  // Its files alone make the kernel build.
  bool is_source_fix() const { return is_usable() && !needs_other_options; }
};

struct Fixes {
  oracle::Verdict original;
  bool original_fails = true;
  Limits limits;           // that a fix must build within
  std::vector<Fix> fixes;  // the best first
  std::vector<Remark> advice;
  std::vector<std::string> tried_in_vain;
  bool is_complete = false;

  void add(Fix fix);
  const Fix* best_source_fix() const;
};

// "same output", "not run"; and "1.1 times the run time", which is empty if it is not known.
std::string to_string(OutputCheck::Outcome outcome);
std::string run_time_in_words(const OutputCheck& output);

constexpr const char* fixes_file = "fixes.json";

// Writes fixes.json, the patches and best/. Gives notes on files that were moved aside.
std::vector<std::string> write_fixes(const std::filesystem::path& folder, const Fixes& fixes);

}  // namespace clshrink
