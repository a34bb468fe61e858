// Asks whether a text shows the failure, as often as it takes to be sure.
#pragma once

#include <utility>

#include "reducer/engine/failure/baseline.h"

namespace clshrink {

enum class Warmth : bool { any, cold };

class FailureTester {
 public:
  FailureTester(Runner& runner, Baseline baseline, BuildOptions options);

  const Baseline& baseline() const { return baseline_; }
  const Failure& failure() const { return *baseline_.failure; }
  const BuildOptions& options() const { return options_; }
  // The failure has depended on what a worker built before.
  void distrust_warm_builds() { is_warm_trusted_ = false; }
  // The input itself does not cross the limit by a margin.
  void drop_margin() { baseline_.with_margin = baseline_.limits; }
  // For a kernel that is saved without asking whether the input's cure is one for it. check_cure() asks later.
  void suspend_cure() {
    if (!baseline_.cure.empty()) suspended_cure_ = std::exchange(baseline_.cure, {});
  }
  bool has_cure() const { return !baseline_.cure.empty() || !suspended_cure_.empty(); }
  void check_cure(const std::string& text, const std::stop_token& stop);

  // What idle slots build while any of the calls below waits for its own build.
  void guess_with(Speculator guess) { guess_ = std::move(guess); }

  // A new kernel.
  oracle::Build build_of_candidate(std::string text) const;
  Trial try_candidate(const std::string& text, const std::stop_token& stop, Warmth warmth = Warmth::any) const;

  // A kernel that should fail, in a new process, under the user's own limits. If it does so only at a later attempt,
  // the failure is flaky, and its rate is measured. If it has crashed elsewhere meanwhile, that place counts from now
  // on.
  Trial confirm(const std::string& text, const std::stop_token& stop);
  // The same for another form of such a kernel, which may be too changed to fail.
  std::optional<oracle::Verdict> try_variant(const std::string& text, const BuildOptions& options,
                                             const std::stop_token& stop) const;

  // Under another launch than the user's.
  std::optional<oracle::Verdict> try_launch(const std::string& text, const oracle::LaunchData& launch, Warmth warmth,
                                            const std::stop_token& stop) const;
  // Candidates get this launch for as long as warm builds are trusted. What is saved is confirmed under the user's.
  void search_with(oracle::LaunchData launch) {
    quick_launch_ = std::make_shared<const oracle::LaunchData>(std::move(launch));
  }

  // Under other words than those of the user's command.
  Trial try_command(const std::string& text, Argv command, const BuildOptions& options,
                    const std::stop_token& stop) const;
  // Candidates get this command, and count as warm builds. What is saved is confirmed under the user's.
  void search_with(Argv command) { quick_command_ = std::move(command); }
  const Argv& quick_command() const { return quick_command_; }

  // These go back to the user's command or launch. False if the search has had no other.
  bool drop_quick_command() { return !std::exchange(quick_command_, {}).empty(); }
  bool drop_quick_launch() { return std::exchange(quick_launch_, nullptr) != nullptr; }

  // Whether the options that cure the input cure this too.
  bool is_cured(const std::string& text, const std::stop_token& stop) const;

 private:
  Trial repeat(const oracle::Build& build, int attempts, const std::stop_token& stop) const;

  Runner& runner_;
  Baseline baseline_;
  BuildOptions options_, suspended_cure_;
  bool is_warm_trusted_;
  std::shared_ptr<const oracle::LaunchData> quick_launch_;
  Argv quick_command_;
  Speculator guess_;
};

}  // namespace clshrink
