// The diagnosis of a reduced failure. docs/explain.md describes it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "reducer/commands/fix/fixes.h"
#include "reducer/support/storage/file_set.h"

namespace clshrink {

// The reduced kernel on another target.
struct Comparison {
  Remark target;
  Remark verdict;
};

struct Explanation {
  std::string kernel;                // the reduced kernel that this is about
  std::vector<Remark> own_faults;    // reasons why the compiler may not be to blame, each with its cure
  std::vector<std::string> sources;  // each function or file that the kernel came from, with its lines
  std::vector<Remark> constructs;    // of the reduced kernel, each shown to be needed by a build without it
  std::vector<Comparison> comparisons;
  std::string route;   // what the way through SPIR-V tells
  Fixes fixes;         // as `clshrink fix` finds them
  std::string caveat;  // why not all was tested

  // These are not in explanation.json.
  std::filesystem::path folder;
  bool is_complete = false;
  std::vector<std::string> notes;  // on files that were moved aside
};

constexpr const char* explanation_file = "explanation.json";
constexpr const char* workarounds_folder = "workarounds/";

// With its patches. One that is not complete first takes over what it lacks from the folder's earlier one.
void write_explanation(const std::filesystem::path& folder, Explanation& explanation);
// Nothing if there is none. Throws BadInput if it is damaged.
std::optional<Explanation> read_explanation(const std::filesystem::path& folder);

enum class Audience { user, vendor, vendor_of_secret_code };

// The heading of the topic that a report leads with.
constexpr const char* cause_of_cost = "Where the cost of the original kernel comes from";

// In words. Topics on which there is nothing to say are left out.
std::vector<Topic> topics_of(const Explanation& explanation, Audience audience);

}  // namespace clshrink
