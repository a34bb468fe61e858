#include "reducer/engine/failure/tester.h"

#include <algorithm>

namespace clshrink {

using oracle::Outcome;
using oracle::Verdict;

FailureTester::FailureTester(Runner& runner, Baseline baseline, BuildOptions options)
    : runner_(runner),
      baseline_(std::move(baseline)),
      options_(std::move(options)),
      is_warm_trusted_(failure().policy().trusts_warm_builds) {}

Trial FailureTester::repeat(const oracle::Build& build, int attempts, const std::stop_token& stop) const {
  const auto shows_failure = [&](const Verdict& verdict) { return failure().is_shown_by(verdict); };
  return runner_.repeat(build, attempts, shows_failure, stop, attempts == 1 ? guess_ : Speculator());
}

oracle::Build FailureTester::build_of_candidate(std::string text) const {
  oracle::Build build = failure().build_of(std::move(text), options_, baseline_.with_margin);
  build.cold = !is_warm_trusted_;
  if (is_warm_trusted_) build.launch = quick_launch_;
  build.command = quick_command_;
  return build;
}

Trial FailureTester::try_candidate(const std::string& text, const std::stop_token& stop, Warmth warmth) const {
  oracle::Build build = build_of_candidate(text);
  build.cold |= warmth == Warmth::cold;
  if (warmth == Warmth::cold) build.command.clear();
  const int attempts = baseline_.rate.builds_to_be_sure();
  Trial trial = repeat(build, attempts, stop);
  // One lucky failure could lead to a kernel that hardly ever fails.
  if (trial.shown && baseline_.rate.is_flaky()) trial = repeat(build, 2 * attempts, stop);
  if (trial.shown && !build.command.empty()) trial.shown->warm = true;
  return trial;
}

Trial FailureTester::try_command(const std::string& text, Argv command, const BuildOptions& options,
                                 const std::stop_token& stop) const {
  oracle::Build build = failure().build_of(text, options, baseline_.limits);
  build.command = std::move(command);
  return repeat(build, baseline_.rate.builds_to_be_sure(), stop);
}

Trial FailureTester::confirm(const std::string& text, const std::stop_token& stop) {
  constexpr int sample = 10;
  const int attempts = std::max(failure().policy().confirmations, 2 * baseline_.rate.builds_to_be_sure());
  Trial trial;
  auto& [shown, verdict] = trial;
  Rate rate = baseline_.rate;
  Verdict known = failure().verdict();
  for (int attempt = 0; attempt < attempts && (!shown || (rate.is_flaky() && rate.attempts < sample)); ++attempt) {
    verdict = runner_.build(failure().build_of(text, options_, baseline_.limits), stop, guess_);
    // The kernel's own mistake is not flaky, and an endless loop takes the whole time limit to find.
    if (!shown && !failure().is_shown_by(verdict) && verdict.outcome == Outcome::source_error) break;
    if (!failure().is_shown_by(verdict) && known.signature.is_same_but_for_frames(verdict.signature)) {
      if (!known.signature.matches(verdict.signature)) known.signature.other_frames.push_back(verdict.signature.frames);
      continue;
    }
    if (!failure().is_shown_by(verdict)) {
      rate.add_miss(failure(), verdict.cost);
      continue;
    }
    ++rate.attempts;
    ++rate.failed;
    shown = verdict;
  }
  if (!shown) return trial;
  baseline_.rate = rate;
  if (known.signature != failure().verdict().signature) baseline_.failure = failure_of(runner_.target(), known);
  return trial;
}

std::optional<Verdict> FailureTester::try_variant(const std::string& text, const BuildOptions& options,
                                                  const std::stop_token& stop) const {
  return repeat(failure().build_of(text, options, baseline_.limits), baseline_.rate.builds_to_be_sure(), stop).shown;
}

std::optional<Verdict> FailureTester::try_launch(const std::string& text, const oracle::LaunchData& launch,
                                                 Warmth warmth, const std::stop_token& stop) const {
  oracle::Build build{text, options_, baseline_.limits, warmth == Warmth::cold};
  build.launch = std::make_shared<const oracle::LaunchData>(launch);
  return repeat(build, baseline_.rate.builds_to_be_sure(), stop).shown;
}

bool FailureTester::is_cured(const std::string& text, const std::stop_token& stop) const {
  if (baseline_.cure.empty()) return true;
  const oracle::Build build{text, options_ + baseline_.cure, baseline_.limits, !is_warm_trusted_};
  return runner_.build(build, stop, guess_).outcome == Outcome::builds;
}

void FailureTester::check_cure(const std::string& text, const std::stop_token& stop) {
  if (suspended_cure_.empty()) return;
  const oracle::Build build{text, options_ + suspended_cure_, baseline_.limits};
  if (runner_.build(build, stop).outcome == Outcome::builds) baseline_.cure = suspended_cure_;
}

}  // namespace clshrink
