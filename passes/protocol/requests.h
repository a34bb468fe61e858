// What the reducer can ask of clshrink-passes. Clang may crash or hang on the very kernel that we are given, so it
// runs in a process of its own. Each request names its reply, and has a function below that computes it there.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "passes/edit/change.h"
#include "passes/protocol/blow_up_requests.h"
#include "passes/protocol/explain_requests.h"
#include "passes/protocol/fix_requests.h"
#include "passes/protocol/profile_requests.h"
#include "passes/protocol/run_requests.h"

namespace clshrink::passes {

using Macros = std::map<std::string, std::string>;

struct SourceFile {
  std::string path;  // absolute
  std::string text;  // its bytes, but UTF-16 as UTF-8
};

// Each path at which the preprocessor has looked for a file or a folder, and whether it found one.
using Lookups = std::map<std::string, bool>;

// The user's kernel with all its headers.
struct Source {
  std::vector<SourceFile> files;        // the kernel's own file first
  std::string text;                     // as given, with the headers pasted in between #line directives
  std::set<std::string> target_macros;  // names that conditionals test, and that only the target can know
  std::vector<std::string> missing_headers;
  Lookups lookups;  // the text stays the same as long as these and the files do
  bool has_includes = false;
  bool tests_features = false;  // such as __has_builtin(), which no probe can ask the target about
  std::string refusal;          // why the input cannot be a kernel; all else is then empty
};

// What the preprocessor knows before the first line.
struct Predefined {
  Options options;
  std::set<std::string> asked;  // of these names, the target defines only `defined`
  Macros defined;
};

struct Read {
  using Reply = Source;
  std::string path;
  Predefined predefined;
  bool in_all_branches = false;  // headers are also pasted into branches that seem dead
};

// Whether each would have the same answer now.
struct RepeatLookups {
  using Reply = bool;
  Lookups lookups;
  std::string extension;
};

// As SourceFile::text. Empty if it has none.
struct Decode {
  using Reply = std::string;
  std::string path;
};

// From most to least.
enum class Preparation : std::uint8_t {
  expanded,  // conditionals are settled, and the user's macros expanded
  tokens,    // only the comments are gone
  lines,     // the text as given, with each line as one token
};

struct Prepare {
  struct Reply {
    Kernel kernel;
    std::string refusal;
  };
  Source source;
  Predefined predefined;
  Preparation preparation = Preparation::expanded;
};

using FindDialect = AboutText<Dialect>;

// A<B<C>>  ->  A<B<C> >, so that each list of template arguments ends in a token of its own.
struct SplitAngleBrackets {
  using Reply = Kernel;
  Kernel kernel;
  Options options;
};

// Errors, and what a vendor would dismiss as the reporter's own bug, such as an uninitialised read. No places.
using Faults = std::set<std::string>;

struct Validation {
  Faults faults;
  std::vector<Span> optimised_away;  // what an optimiser drops
};

struct Validate {
  using Reply = Validation;
  Text kernel;
  Dialect dialect;
};

struct Analyse {
  using Reply = Analysis;
  Text kernel;
  std::optional<Dialect> dialect;  // without one, Clang is not run and only the text passes are
  Granularity granularity = Granularity::expressions;
  std::set<std::string> skipped_passes;
};

struct ListPasses {
  using Reply = std::vector<std::string>;
};

// The kernel as libFormat lays it out.
struct LayOut {
  using Reply = std::string;
  Kernel kernel;
  bool with_macros = false;  // only for our own: the spaces in a user's macro may end up in a string
};

using Request =
    std::variant<Read, RepeatLookups, Decode, Prepare, FindDialect, SplitAngleBrackets, Validate, Analyse, ListPasses,
                 LayOut, FindOutline, TraceLines, FindTraits, FindNames, Weigh, FindParts, FindChains, FindCounts,
                 ThinRuns, FindRefactorings, CheckPatch, MeasureBulk, FindKernels, MapCode>;

Source read_source(const Read& request);
bool repeat_lookups(const RepeatLookups& request);
std::string decode_file(const Decode& request);
Prepare::Reply prepare_kernel(const Prepare& request);
Dialect find_dialect(const FindDialect& request);
Kernel split_angle_brackets(const SplitAngleBrackets& request);
Validation validate(const Validate& request);
Analysis analyse(const Analyse& request);
std::vector<std::string> list_passes(const ListPasses& request);
std::string lay_out(const LayOut& request);

}  // namespace clshrink::passes
