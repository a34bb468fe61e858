// The one way to run a build. A runner owns the compiler's processes, the parallel slots, the memory that they may
// take together, the journal, and the repetition that a flaky failure needs.
#pragma once

#include "reducer/engine/builds/build_pool.h"
#include "reducer/engine/builds/journal.h"
#include "reducer/support/storage/digest.h"

namespace clshrink {

// The end of a build that was repeated.
struct Trial {
  std::optional<oracle::Verdict> shown;  // the verdict that was looked for, if one came
  oracle::Verdict last;
};

using VerdictTest = std::function<bool(const oracle::Verdict&)>;

// All calls throw UnusableTarget if the compiler cannot be reached, and Interrupted after a stop.
class Runner {
 public:
  // Any of these may be left empty.
  struct Listeners {
    std::function<void(const oracle::Verdict&)> on_verdict;  // before it is recorded; it may throw to reject it
    std::function<void(const Cost&)> on_running_build;       // every second, on the build's own thread
    std::function<void(const std::string&)> on_activity;     // how far a check of results is, on that thread too
  };

  // Throws BadInput for settings that cannot work together.
  explicit Runner(oracle::Target target, unsigned jobs = 1, Listeners listeners = {});
  // For a model of a compiler.
  Runner(BuildPool::Compiler compiler, const Limits& default_limits, unsigned jobs = 1);

  const oracle::Target& target() const { return target_; }
  oracle::DeviceInfo facts(const std::stop_token& stop) { return oracles_.at(0).facts(stop); }
  // Changes with the compiler's versions and variables. A verdict also depends on the files that its build used.
  std::string fingerprint(const std::stop_token& stop);
  oracle::UsedFiles changed_among(const oracle::UsedFiles& files, const std::stop_token& stop) {
    return oracles_.at(0).changed_among(files, stop);
  }
  // With no limit from the user. Its memory is also what all running builds may take together.
  Limits default_limits(const std::stop_token& stop);
  // See Oracle for these three.
  oracle::Run run(const oracle::Build& build, const oracle::LaunchData& launch, const oracle::RunPlan& plan,
                  const std::stop_token& stop) {
    return oracles_.at(0).run(build, launch, plan, stop);
  }
  std::string identify(const std::string& file, const std::stop_token& stop) {
    return oracles_.at(0).identify(file, stop);
  }
  std::string spirv_of(const oracle::Build& build, const std::stop_token& stop) {
    return oracles_.at(0).spirv_of(build, stop);
  }

  // From here on, verdicts are recorded in `file`, and those of earlier runs spare their builds.
  void keep_journal(const std::filesystem::path& file, const std::string& command, const std::stop_token& stop);
  // Only after that.
  const Journal& journal() const { return journal_.value(); }

  // While it waits, idle slots build what `guess` proposes.
  oracle::Verdict build(const oracle::Build& build, const std::stop_token& stop, const Speculator& guess = {});
  // Builds until `is_wanted` holds, at most `attempts` times. A compile error is not tried again. With no
  // `guess`, idle slots make the further attempts.
  Trial repeat(const oracle::Build& build, int attempts, const VerdictTest& is_wanted, const std::stop_token& stop,
               const Speculator& guess = {});
  // The same for a control, which must show that the compiler fails today. The journal answers only for a slow build.
  Trial repeat_control(const oracle::Build& build, int attempts, const VerdictTest& is_wanted,
                       const std::stop_token& stop, const Speculator& guess = {});

  // Those of `names` that the compiler defines by itself, with their values. Nothing if it cannot tell, as a script
  // cannot.
  std::optional<std::map<std::string, std::string>> predefined_macros(const std::vector<std::string>& names,
                                                                      const BuildOptions& options,
                                                                      const std::stop_token& stop);

  // Ends what is still being built on a guess.
  void drop_guesses() { pool_.drop_guesses(); }

  // A search's choices depend on the jobs. So while an earlier run's builds are replayed, these are that run's.
  unsigned jobs() const { return journal_ ? journal_->earlier_jobs().value_or(jobs_) : jobs_; }
  // Lowers the jobs until that many builds with this memory limit fit together, and gives their number.
  unsigned fit_jobs(Bytes limit, const std::stop_token& stop);

  // Whether the last verdict came from the journal.
  bool is_replaying() const { return is_replaying_; }
  // The builds whose verdicts were used, over all runs of the command. Without a journal, over this run.
  int builds() const { return journal_ ? journal_->builds() : new_builds_; }
  Seconds compiler_time() const { return journal_ ? journal_->compiler_time() : Seconds(); }
  // In this run: the builds that were used, and those that were started on a wrong guess or cut short.
  int new_builds() const { return new_builds_; }
  int unused_builds() const { return pool_.unused(); }

 private:
  oracle::Verdict build_now(const oracle::Build& build, const std::stop_token& stop, const Speculator& guess);

  oracle::Target target_;
  Listeners listeners_;
  unsigned jobs_;
  std::optional<Limits> default_limits_;
  std::string fingerprint_;
  std::optional<Journal> journal_;
  bool is_replaying_ = false;
  int new_builds_ = 0;
  std::vector<oracle::Oracle> oracles_;  // one for each slot
  BuildPool pool_;                       // last, so that its threads end first
};

// With the data of its launch, which must be loaded.
Digest digest_of_target(const oracle::Target& target);

// A journal of its own within `folder`, for a target that may differ from run to run.
std::filesystem::path journal_for(const oracle::Target& target, const std::filesystem::path& folder);

}  // namespace clshrink
