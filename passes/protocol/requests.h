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

// How Clang must parse one user's kernels.
struct Dialect {
  Options options;
  std::string stand_ins;  // for the vendor's built-ins
  std::string includes;   // of the toolkit's and the system's headers, to precompile
  std::string complaint;  // the first error that is left, for the user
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

// The code that is repeated to scale a blow-up: the body of the largest kernel function.
struct Unit {
  Span statements;                 // no place at all if nothing can be repeated
  std::vector<std::string> steps;  // statements that make each copy differ from the one before
  Index function_begin = 0;
  Span loop_bound;  // of the unrolled loop with the most code, if there is one: the user's own way to repeat
  long trips = 0;
  std::vector<Span> functions;  // each prototype and definition
  std::set<std::string> function_names;
  double instructions = 0;  // of all kernel functions, with inlining and unrolling; an estimate
};

struct FindUnit {
  using Reply = Unit;
  Text kernel;
  Dialect dialect;
};

// Edits that each leave one part of a kernel, with what that needs. A result may not be valid. The first is the largest
// kernel function with stand-ins for what it calls. Then come the small functions, each with a kernel function that
// calls it, the heaviest first.
struct ExtractFunctions {
  using Reply = std::vector<std::vector<Edit>>;
  Text kernel;
  Text unthinned;  // the same functions before ThinRuns, which tell how heavy each is
  Dialect dialect;
  std::size_t max_tokens = 0;  // of a function with what it needs
};

// Edits that leave a fair sample of the functions that nothing calls: of the kernel functions among them, or of the
// others. A sample of kernel functions needs at least two.
struct SampleUncalled {
  using Reply = std::vector<Edit>;
  Text kernel;
  Dialect dialect;
  double share = 0;  // of their tokens
  bool of_kernels = false;
};

// Edits that leave only the first few of each run of like statements, cases or initialisers. There is a list for each
// top-level declaration, and any of the lists may leave the kernel invalid.
struct ThinRuns {
  using Reply = std::vector<std::vector<Edit>>;
  Text kernel;
  Dialect dialect;
  unsigned kept = 0;
};

using Request =
    std::variant<Read, RepeatLookups, Decode, Prepare, FindDialect, SplitAngleBrackets, Validate, Analyse, ListPasses,
                 LayOut, FindOutline, TraceLines, FindTraits, FindNames, FindUnit, ExtractFunctions, SampleUncalled,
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
Unit find_unit(const FindUnit& request);
std::vector<std::vector<Edit>> extract_functions(const ExtractFunctions& request);
std::vector<Edit> sample_uncalled(const SampleUncalled& request);
std::vector<std::vector<Edit>> thin_runs(const ThinRuns& request);

}  // namespace clshrink::passes
