// What is known about one entry, and the files that keep it between runs.
#pragma once

#include <functional>
#include <map>

#include "oracle/verdict.h"
#include "reducer/commands/batch/entry.h"
#include "reducer/commands/explain/versions.h"
#include "reducer/support/storage/files.h"

namespace clshrink::batch {

struct Record {
  enum class State : std::uint8_t { unchecked, builds, source_error, failing, reduced };
  State state = State::unchecked;

  // From the check.
  bool needs_all_memory = false;  // it outgrew its share of the machine, which is no verdict
  oracle::Outcome outcome = oracle::Outcome::builds;
  oracle::Signature signature;
  std::string message;
  std::vector<std::string> headers;
  Digest stamp = 0;         // of the kernel and its headers, as they were then
  Digest build_digest = 0;  // the same for twins, see entry_runner.cpp
  Digest used_files = 0;    // by its build, see dependencies.h; 0 if that could not be observed
  Digest lookups = 0;       // of its headers; 0 if it includes none
  // Whether the baseline's build ran the same programs and libraries, with the same versions. Nothing if not known.
  std::optional<bool> has_same_programs;
  std::string compiler_fingerprint;
  CompilerVersion compiler;
  std::size_t bytes = 0;  // with the headers
  Cost cost, empty_cost;  // the second is of an empty kernel, on the same compiler

  // From the reduction.
  std::size_t tokens = 0;  // 0 until a kernel is saved
  Seconds spent{};
  bool met_others = false;
  std::vector<std::string> own_faults;  // reasons why the compiler may not be to blame

  // These hold for one run: the next tries again.
  std::string skip_reason;     // why the entry is set aside
  std::string outage;          // the target did not answer, so this run has learnt nothing of the entry
  bool began_healthy = false;  // the target answered when the last turn began
  bool is_known = false;       // a file of known failures lists it, so it is not reduced

  bool is_failure() const { return skip_reason.empty() && (state == State::failing || state == State::reduced); }
  bool needs_work() const {
    return skip_reason.empty() && !is_known && (state == State::unchecked || state == State::failing);
  }
  // Nothing says whether it builds today, and the entry itself is not the reason.
  bool lacks_check() const { return !outage.empty() || (skip_reason.empty() && state == State::unchecked); }
  // The outcome's name, "set-aside" or "unchecked".
  std::string status() const;
};

// What the baseline knows of an entry.
struct Earlier {
  Record record;
  Digest key = 0;
  std::filesystem::path batch_folder;  // empty for a file of known failures
};

void to_json(nlohmann::json& json, const Record& record);
void from_json(const nlohmann::json& json, Record& record);

// Changes with any byte of the kernel, its headers or its test script.
Digest stamp_of(const Entry& entry, const std::vector<std::string>& headers);

// Where the entry is reduced, within the batch's folder. A changed kernel gets another one.
std::filesystem::path result_folder_of(const Entry& entry, const Record& record);
// Where the baseline has reduced it, in full.
std::filesystem::path earlier_result_folder_of(const Entry& entry);

// Records, one a line, of which the last for each entry counts. Appending is not atomic on a shared file system, so
// each process writes a file of its own.
class RecordLog {
 public:
  explicit RecordLog(const std::filesystem::path& file);
  void add(const Entry& entry, const Record& record) const;

 private:
  OpenFile file_;
};

// The label is empty in the oldest files.
using TakeRecord = std::function<void(Digest key, const Label& label, Record record)>;

// From `offset` on, which is moved past the last whole line. A missing file has no records.
void read_records(const std::filesystem::path& file, std::size_t& offset, const TakeRecord& take);

// Those of a whole batch, the oldest first.
void read_all_records(const std::filesystem::path& records_folder, const TakeRecord& take);

// A name in `folder` that sorts after all that are there.
std::string next_name_in(const std::filesystem::path& folder);

// How an entry has changed since the baseline. docs/nightly.md has the rules.
enum class Change : std::uint8_t {
  none,  // it builds as before, or has not been checked
  is_new,
  fixed,
  changed,
  same,
};

using clshrink::to_string;  // the overload here would hide it

// Empty for Change::none.
std::string_view to_string(Change change);

// By more than a noisy machine explains, or a new compiler that costs more for any kernel.
bool has_grown(const Record& before, const Cost& now, const Cost& empty_now);

Change change_of(const Entry& entry, const Record& now);

}  // namespace clshrink::batch
