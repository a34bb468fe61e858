#include "reducer/engine/reduction/best.h"

#include <fmt/format.h>

#include "oracle/base/errors.h"

namespace clshrink {

using oracle::Verdict;
using passes::Kernel;

bool Best::offer(const Kernel& kernel, const std::stop_token& stop) {
  const std::string text = render(kernel).text;
  const std::optional<Verdict> verdict = tester_.try_candidate(text, stop, Warmth::cold).shown;
  if (!verdict || !tester_.is_cured(text, stop)) return false;
  save(kernel, text, *verdict);
  return true;
}

void Best::save(const Kernel& kernel, const std::string& text, Verdict verdict, std::optional<GrowthLaw> law) {
  // Only the first and the latest few are worth their memory.
  constexpr std::size_t max_kept = 6;
  if (confirmed_.size() == max_kept) confirmed_.erase(confirmed_.begin() + 1);
  confirmed_.push_back(kernel);
  is_laid_out_ = law.has_value();
  is_input_ = false;
  reporter_.show_size(size_of(kernel).tokens);
  folder_.save(kernel, text, tester_.failure().located(std::move(verdict)), std::move(law));
  unconfirmed_.reset();
  unconfirmed_gains_ = 0;
}

void Best::save_input(const Kernel& lines, const std::string& text) {
  confirmed_ = {lines};
  is_laid_out_ = is_input_ = true;
  // Its size is that with the macros expanded, like that of every later kernel.
  const std::size_t tokens = folder_.result().before.tokens;
  reporter_.show_size(tokens);
  folder_.save(lines, text, tester_.failure().verdict(), {}, tokens);
}

bool Best::take_gain(const Kernel& kernel, const Verdict& verdict, const std::stop_token& stop) {
  constexpr int max_unconfirmed = 8;
  unconfirmed_ = kernel;
  is_laid_out_ = false;
  const bool needs_no_build = !verdict.warm && (tester_.baseline().cure.empty() || checks_each_cure_);
  const bool has_halved = !verdict.warm && 2 * kernel.tokens.size() < confirmed_.back().tokens.size();
  if (++unconfirmed_gains_ < max_unconfirmed && !needs_no_build && !has_halved) return true;
  return confirm(verdict.warm ? std::nullopt : std::optional(verdict), stop);
}

// Builds the text with the cure, unless the search has already done so.
bool Best::confirm_cure(const std::string& text, const std::stop_token& stop) const {
  return !unconfirmed_ || checks_each_cure_ || tester_.is_cured(text, stop);
}

bool Best::confirm(const std::optional<Verdict>& cold_verdict, const std::stop_token& stop) {
  const Kernel best = kernel();
  const std::string text = render(best).text;
  const Rate& rate = tester_.baseline().rate;
  const bool was_flaky = rate.is_flaky();
  const std::size_t places = tester_.failure().verdict().signature.other_frames.size();
  const std::optional<Verdict> verdict = cold_verdict ? cold_verdict : tester_.confirm(text, stop).shown;
  if (verdict && confirm_cure(text, stop)) {
    if (unconfirmed_) save(best, text, *verdict);
    const bool has_moved = tester_.failure().verdict().signature.other_frames.size() > places;
    if (rate.is_flaky() == was_flaky && !has_moved) return true;
    reporter_.note(
        has_moved ? "The same kernel crashes the compiler in different places, so those count as one failure."
                  : fmt::format(
                        "The failure is flaky: it came in {} of {} builds. Each candidate is now built up to {} times.",
                        rate.failed, rate.attempts, rate.builds_to_be_sure()));
  } else if (verdict) {
    reporter_.note(
        fmt::format("Going back to a larger kernel: {} makes the input build, but no longer the smallest kernel.",
                    to_string(tester_.baseline().cure)));
    checks_each_cure_ = true;
  } else {
    step_back(stop);
  }
  unconfirmed_.reset();
  unconfirmed_gains_ = 0;
  return false;
}

void Best::step_back(const std::stop_token& stop) {
  constexpr int max_steps_back = 8;
  if (tester_.drop_quick_launch()) {
    reporter_.note("Going back to a larger kernel: the smallest one does not fail with all the work-items.");
  } else if (tester_.drop_quick_command()) {
    reporter_.note("Going back to a larger kernel: the smallest one does not fail with your whole command.");
  } else {
    reporter_.note("Going back to a larger kernel: the smallest one does not fail in a new process.");
    tester_.distrust_warm_builds();
  }
  if (!unconfirmed_) confirmed_.pop_back();
  for (++steps_back_; !confirmed_.empty() && steps_back_ <= max_steps_back; confirmed_.pop_back()) {
    const Kernel earlier = confirmed_.back();
    if (const auto verdict = tester_.confirm(render(earlier).text, stop).shown) {
      confirmed_.pop_back();
      folder_.distrust();
      return save(earlier, render(earlier).text, *verdict);
    }
  }
  throw UnusableTarget(
      fmt::format("kernels that failed on {} before have stopped failing. Has the driver or the machine's load "
                  "changed? Reduce again into a new folder.",
                  to_string(folder_.result().spec.target)));
}

// The text that is saved must be the text that failed, so the layout takes a build. That build also confirms the gains.
bool Best::save_laid_out(const std::stop_token& stop) {
  constexpr std::size_t max_tokens_laid_out = 50'000;
  if (is_laid_out_) return true;
  reporter_.show("confirming");
  const Kernel best = kernel();
  const std::string plain = render(best).text;
  const bool stays_plain = keeps_layout_ || best.tokens.size() > max_tokens_laid_out;
  const std::string text = stays_plain ? plain : passes_.ask(passes::LayOut{best}, stop).value_or(plain);
  const bool was_flaky = tester_.baseline().rate.is_flaky();
  const std::optional<Verdict> verdict = tester_.confirm(text, stop).shown;
  if (!verdict || !confirm_cure(text, stop)) return confirm(stop);
  save(best, text, *verdict);
  is_laid_out_ = true;
  return tester_.baseline().rate.is_flaky() == was_flaky;
}

void Best::wrap_up(const std::stop_token& stop) {
  constexpr Seconds quick(2);
  tester_.guess_with({});
  if (!confirmed_.empty() && (unconfirmed_ || folder_.result().verdict.cost.wall_time < quick)) save_laid_out(stop);
}

}  // namespace clshrink
