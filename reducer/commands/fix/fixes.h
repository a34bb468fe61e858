// What `fix` finds. docs/fix.md describes it.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include "oracle/base/build_options.h"
#include "oracle/verdict.h"
#include "reducer/commands/fix/registers.h"
#include "reducer/engine/blow_up/culprit/cost_profile.h"
#include "reducer/engine/problem/original_source.h"
#include "reducer/support/storage/file_set.h"
#include "reducer/support/terminal/topic.h"

namespace clshrink {

// The original and the fixed kernel, run on the same data.
struct OutputCheck {
  enum class Outcome : std::uint8_t { same, not_reached, not_run, differs };  // in the order of their rank
  Outcome outcome = Outcome::not_run;
  std::string detail;                          // what was run on which data, or why nothing was
  std::optional<Seconds> time, original_time;  // on PoCL, where the user's own launch takes long enough to time
};

struct Fix {
  std::string name;  // "noinline"; that of its patch too
  Remark change;
  Cost cost;             // of its build
  BuildOptions options;  // to build it with
  Patch patch;           // empty for an option
  bool needs_other_options = false, turns_optimiser_off = false;
  OutputCheck output;
  std::optional<double> share_left;  // of the original's cost, if that is what is wrong
  std::optional<RegisterUse> registers;
  passes::TextEdits edits;
  std::string guard;  // a macro that only this compiler defines, if there is a patch that uses it
  Patch guarded_patch;

  bool defines_inline = false;  // it shows that the failure is the kernel's own fault

  bool has_patch() const { return !patch.folder.empty(); }
  bool is_usable() const { return output.outcome != OutputCheck::Outcome::differs; }
  // Its files alone make the kernel build.
  bool is_source_fix() const { return is_usable() && !needs_other_options; }
};

struct Fixes {
  oracle::Verdict original;
  bool original_fails = true;
  bool is_judged_by_script = false;
  Limits limits;           // that a fix must build within
  std::vector<Fix> fixes;  // the best first
  std::vector<Remark> advice;
  std::optional<RegisterUse> original_registers;
  // Where the original's cost comes from: for the user, and what builds have proved of it for a vendor.
  std::vector<std::string> cause;
  std::vector<Remark> multipliers;
  std::shared_ptr<const CostProfile> profile;  // behind those two; it is not stored
  std::vector<std::string> tried_in_vain;
  std::vector<std::string> rejected;        // changes that do not compile, and so tell nothing of the failure
  std::vector<std::string> not_applicable;  // refactorings that fit nowhere in the kernel
  std::string caveat;                       // why no refactoring could be tried
  bool is_complete = false;
  int builds = 0;  // in this run

  // Gives the name that it gets.
  std::string add(Fix fix);
  void rank();
  const Fix* best_source_fix() const;

  // For a search that has not come to its end: adds what an earlier one found, as far as its patches are still in
  // `folder`.
  void take_over(const Fixes& earlier, const std::filesystem::path& folder);
  // The patches of this run, by their names after `prefix`.
  FileSet patch_files(const std::string& prefix = "") const;
  // Sentences on what did not help, and on what could not be tried.
  std::vector<std::string> misses_in_words() const;
  // "builds in 183 MB, 1.2 s". All that is known of a test script is that it no longer exits with 0.
  std::string effect_of(const Fix& fix) const;
  // With the original's, if they are known. Empty if the compiler does not tell.
  std::string registers_of(const Fix& fix) const;
};

constexpr const char* script_caveat =
    "Your test script no longer exits with 0 for these. That need not mean that the kernel builds, so try a fix on the "
    "compiler.";

// A fix that is read back has no edits, and its patch is only in its file.
void to_json(nlohmann::json& json, const Fixes& fixes);
void from_json(const nlohmann::json& json, Fixes& fixes);
void to_json(nlohmann::json& json, const Remark& remark);
void from_json(const nlohmann::json& json, Remark& remark);

// "same output", "not run"; and "0.11 ms (1.05x)", which is empty if it is not known.
std::string to_string(OutputCheck::Outcome outcome);
std::string in_words(OutputCheck::Outcome outcome);  // where no heading says that it is about the output
std::string run_time_in_words(const OutputCheck& output);

constexpr const char* fixes_file = "fixes.json";

// Writes fixes.json, the patches and best/. Until the fixes are complete, an earlier run's files stay.
// Gives notes on files that were moved aside.
std::vector<std::string> write_fixes(const std::filesystem::path& folder, const Fixes& fixes);
// Empty if there are none.
Fixes read_fixes(const std::filesystem::path& folder);

}  // namespace clshrink
