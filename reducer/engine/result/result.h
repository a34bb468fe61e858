// What a result folder holds. docs/results.md describes its files.
#pragma once

#include <map>

#include "oracle/oracle.h"
#include "passes/protocol/requests.h"
#include "reducer/engine/blow_up/measure/growth_law.h"
#include "reducer/engine/builds/build_spec.h"
#include "reducer/support/storage/digest.h"

namespace clshrink {

struct Extent {
  std::size_t lines = 0, tokens = 0, bytes = 0;
};

struct PassFigures {
  int builds = 0, gains = 0;
  std::size_t tokens_removed = 0;
  double seconds = 0;
};

// Another failure that a candidate happened to show.
struct OtherFailure {
  std::string outcome, signature;
  std::string kernel;  // its file, within the folder
  std::size_t bytes = 0;
};

struct Result {
  enum class Status {
    running,  // or killed
    stopped,  // by a signal or the budget; the same command goes on
    finished,
  };
  Status status = Status::running;

  BuildSpec spec;                    // with the kernel's absolute path
  Limits default_limits;             // as they were when the reduction began
  oracle::DeviceInfo facts;          // of the compiler or device
  std::string compiler_fingerprint;  // empty if it was not recorded
  Digest used_files = 0;             // by the first builds, as the journal names them; 0 if they were not observed
  std::vector<std::string> files;    // the kernel and its headers, where the user had them
  std::map<std::string, Digest> input_digests;  // of the copies under input/, by their paths within the folder
  Environment environment;                      // the variables of ours that steer a driver
  BuildOptions preprocessor_options;
  passes::Predefined predefined;
  int probes = 0;
  std::map<std::string, Digest> launch_digests;  // of each folder that holds a launch, as it was written

  std::string input_message;  // with the input's own names and numbers; empty if it was not recorded
  oracle::Verdict verdict;    // of reduced.cl, in a new process; `builds` until there is one
  std::optional<oracle::Verdict> small_launch_verdict;  // of reduced.cl, under result_file::small_launch
  BuildOptions needed_options;                          // reduced.cl fails with these alone, and with all of the spec's
  Argv needed_command;                                  // with which it fails too; empty if that is the target's own
  std::vector<std::string> builds_if;  // changes to that command with which reduced.cl builds, such as "without -g"
  std::vector<std::string> input_builds_if;  // the same for the user's file and command
  int reproduced = 0, attempts = 0;          // builds of kernels that are known to fail
  Cost empty_cost;
  std::optional<Cost> input_cost;  // for a memory or time failure
  bool was_input_stopped = false;  // so it would have cost more
  std::optional<GrowthLaw> law;    // if a macro sets the size of reduced.cl
  std::optional<double> likeness;  // of its build's profile to the input's
  std::optional<Cost> cost;        // of reduced.cl, for a failure at a limit; measured up to twice the limit
  BuildOptions cure;               // options that cure the input, and reduced.cl too

  bool is_minimal = false;  // no single change, and no new reduction, gains anything
  bool was_quick = false;   // so the same command without --quick goes on

  Extent before, after;
  int builds = 0;
  int unused_builds = 0;  // of those: wrong guesses, and builds that a stop cut short
  Seconds time{}, compiler_time{};
  Bytes own_peak_memory;
  std::map<std::string, PassFigures> passes;
  std::vector<std::pair<int, std::size_t>> history;  // builds so far and tokens left, at each gain
  std::vector<OtherFailure> other_failures;

  // Its name in the folder. Comments call it reduced.cl, whatever its language.
  std::string kernel_file() const { return "reduced" + language_of(spec.target).extension(); }
  bool has_kernel() const { return verdict.outcome != oracle::Outcome::builds; }
  bool is_cut() const { return after.tokens < before.tokens; }
  // Otherwise a report would hold the user's whole kernel, only because the search has not got anywhere yet.
  bool is_worth_a_report() const { return is_cut() || status == Status::finished; }
  Limits limits() const { return spec.limits(default_limits); }
  // The spec's, with the needed command.
  oracle::Target needed_target() const;
  // A sentence each for `input_builds_if` and `builds_if`, if there is something to say.
  std::vector<std::string> when_it_builds() const;
};

// A run of tokens in reduced.cl that came from one line.
struct Origin {
  std::size_t file = 0;  // in Result::files
  unsigned line = 0;     // 0 for code that the reduction made up
  std::string code;
};

namespace result_file {
constexpr const char* summary = "result.json";
constexpr const char* origins = "origins.json";
constexpr const char* log = "log.txt";
constexpr const char* journal = "journal.jsonl";
constexpr const char* whole_input =
    "input/whole.cl";  // in any language; with its headers pasted in, as it was built first
constexpr const char* script = "input/test-script";
constexpr const char* launch = "input/launch";  // the user's, for a wrong result
constexpr const char* small_launch = "launch";
}  // namespace result_file

// These throw BadInput if the folder holds no result, a damaged one, or one of a newer format.
Result read_result(const std::filesystem::path& folder);
std::vector<Origin> read_origins(const std::filesystem::path& folder);

// Makes the target ready to build, if it checks results. `launch` is one of the two folders above.
void load_stored_launch(const std::filesystem::path& folder, const char* launch, Result& result,
                        const std::stop_token& stop);

// False for a result that is too old to have the launch's digest.
bool is_launch_edited(const std::filesystem::path& folder, const char* launch, const Result& result);

// Throws BadInput if a copy of the input has been changed or removed.
void refuse_damaged_input(const std::filesystem::path& folder, const Result& result);

// Whether clshrink wrote its result.json.
bool is_result_folder(const std::filesystem::path& folder);
// False if reduced.cl has been edited or removed since it failed.
bool has_saved_kernel(const std::filesystem::path& folder, const Result& result);

// The texts of result.json and origins.json.
std::string summary_text(const Result& result);
std::string origins_text(const passes::Kernel& kernel);

// Where the folder keeps its copy, byte for byte, of one of Result::files.
std::filesystem::path input_copy(const Result& result, std::size_t file);

}  // namespace clshrink
