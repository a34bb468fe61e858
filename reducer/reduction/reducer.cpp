#include "reducer/reduction/reducer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "oracle/base/errors.h"
#include "reducer/blow_up/repetition.h"
#include "reducer/failure/small_launch.h"
#include "reducer/input/parser_client.h"
#include "reducer/reduction/blow_up_reducer.h"

namespace clshrink {

using oracle::Verdict;
using passes::Kernel;
using passes::Preparation;

Reducer::Reducer(ResultFolder& folder, const Input& input, Baseline baseline, BuildPool& pool, Journal& journal,
                 ParserClient& passes, Progress progress, const std::stop_token& stop)
    : folder_(folder),
      pool_(pool),
      journal_(journal),
      passes_(passes),
      progress_(std::move(progress)),
      tester_(journal, std::move(baseline), without_headers(folder.result().spec.options)),
      stop_rule_(tester_.failure().verdict().cost) {
  // An older release may have saved another failure under a coarse signature.
  if (!folder_.saved_text().empty() && folder_.result().verdict.signature.is_coarse) {
    const auto verdict = tester_.try_variant(folder_.saved_text(), tester_.options(), stop);
    if (!verdict) folder_.distrust();
  }
  // These are counted again as the journal is replayed.
  folder_.result().passes.clear();
  folder_.result().history.clear();
  Prepared prepared = prepare(
      input, folder_.result().spec.target, tester_, passes_,
      [this](const std::string& warning) { progress_.note("Warning: " + warning + "."); }, stop);
  if (prepared.preparation != Preparation::expanded)
    progress_.note("The failure goes with preprocessing, so the macros stay.");
  preparation_ = prepared.preparation;
  tolerant_parser_ = std::move(prepared.tolerant_parser);
  folder_.result().before = prepared.before;
  folder_.result().history.emplace_back(0, prepared.before.tokens);
  save(prepared.kernel, render(prepared.kernel).text, prepared.verdict);
  start_search();
}

void Reducer::start_search() {
  search_.emplace(
      confirmed_.back(), tolerant_parser_->analyser(),
      Search::Settings{
          .hints = failure().hints(), .by_cost = failure().policy().searches_by_cost, .is_quick = is_quick_});
  tester_.guess_with([this]() -> std::optional<oracle::Build> {
    const Candidate* candidate = search_->foresee();
    if (candidate == nullptr) return std::nullopt;
    return tester_.build_of_candidate(render(candidate->kernel).text);
  });
  has_seen_sweep_ = false;
  unconfirmed_successes_ = flakiness_score_ = 0;
  stop_rule_ = StopRule(failure().verdict().cost);
}

bool Reducer::search_blow_up(const std::stop_token& hurry, const std::stop_token& stop) {
  if (!failure().policy().searches_by_cost) return false;
  const Kernel input = search_->best();
  if (failure().hot_spot().stack.empty()) {
    progress_.note(
        "No hot spot could be found in the compiler's stack, so the cost alone decides. That is weaker "
        "evidence: the result may be expensive for another reason than the input.");
    return false;
  }
  if (preparation_ != Preparation::expanded || std::ranges::any_of(input.tokens, &passes::Token::kept)) return false;

  if (failure().resource() == Resource::time && failure().verdict().hot_share < low_share) {
    progress_.note(
        fmt::format("The time is spread over many passes, and the slowest has only {:.0f}%. Such a search is "
                    "long, and may find no small kernel. `clshrink fix` needs none.",
                    100 * failure().verdict().hot_share));
  }

  const auto show = [this](std::size_t tokens, const std::string& activity) { report(activity, tokens); };
  BlowUpReducer reducer(tester_, journal_, passes_, *tolerant_parser_, show, stop);
  std::optional<Regrown> regrown = reducer.run(input, [&] { return was_hurried_ = hurry.stop_requested(); });
  // A huge array, say, or a huge function that is compiled whether it is called or not.
  if (regrown && regrown->law.rows.front().failed && save_if_it_fails(regrown->scaled.kernel, stop)) {
    progress_.note("The unit fails without being repeated, so it is cut down against the limit.");
    return false;
  }
  const Kernel repeated = regrown ? repeat(regrown->scaled) : input;
  if (!regrown || copies_in_all(regrown->scaled) == 1 || size_of(repeated) >= size_of(input)) {
    progress_.note("No short unit shows the failure when it is repeated, so the kernel is cut down against the limit.");
    if (const std::optional<Kernel>& smaller = reducer.smallest_single_copy()) save_if_it_fails(*smaller, stop);
    return false;
  }
  if (!regrown->is_cured) tester_.drop_cure();
  tester_.allow_time_for(regrown->verdict.cost);
  save(repeated, reducer.text_of(regrown->scaled), regrown->verdict, std::move(regrown->law));
  Result& result = folder_.result();
  result.history.emplace_back(journal_.builds(), result.after.tokens);
  result.cost = result.verdict.cost;
  report("confirming", result.after.tokens);
  result.needed_options = tester_.needed_options(folder_.saved_text(), stop);
  return true;
}

bool Reducer::save_if_it_fails(const Kernel& kernel, const std::stop_token& stop) {
  const std::string text = render(kernel).text;
  const std::optional<Verdict> verdict = tester_.try_candidate(text, stop).shown;
  if (!verdict || !tester_.is_cured(text, stop)) return false;
  save(kernel, text, *verdict);
  return true;
}

void Reducer::search(bool is_quick, const std::stop_token& stop) {
  is_quick_ = is_quick;
  const std::optional<oracle::ResultCheck>& check = folder_.result().spec.target.check;
  if (check) choose_quick_launch(*check->launch, stop);
  start_search();
  if (const std::string warning = warning_of_slow_builds(baseline()); !warning.empty()) progress_.note(warning);
  do {
    while (!(failure().policy().searches_by_cost && stop_rule_.has_ended()) && try_next(stop)) {
      if (stop.stop_requested()) throw Interrupted();
    }
  } while (!finish_search(stop) || !add_last_controls(stop));

  const std::string& text = folder_.saved_text();
  if (failure().limit_crossed()) folder_.result().cost = tester_.measure(text, folder_.result().default_limits, stop);
  folder_.result().needed_options = tester_.needed_options(text, stop);
  if (check) save_smallest_launch(*check->launch, stop);
  folder_.result().is_minimal = search_->is_sweeping();
  folder_.result().was_quick = is_quick && !failure().policy().searches_by_cost;
}

// The simulator's time grows with the work-items.
void Reducer::choose_quick_launch(const oracle::LaunchData& launch, const std::stop_token& stop) {
  constexpr std::uint64_t few = 256;
  if (launch.work_items() <= few) return;
  report("trying fewer work-items");
  const std::string text = render(confirmed_.back()).text;
  const oracle::LaunchData quick = with_fewer_groups(launch, [&](const oracle::LaunchData& smaller) {
    return smaller.work_items() >= few / 4 && tester_.try_launch(text, smaller, Warmth::any, stop);
  });
  if (quick.work_items() < launch.work_items()) tester_.search_with(quick);
}

void Reducer::save_smallest_launch(const oracle::LaunchData& launch, const std::stop_token& stop) {
  report("reducing the launch");
  tester_.guess_with({});
  const std::string& text = folder_.saved_text();
  const oracle::LaunchData smallest = smallest_launch(launch, [&](const oracle::LaunchData& smaller) {
    return tester_.try_launch(text, smaller, Warmth::any, stop).has_value();
  });
  if (const auto verdict = tester_.try_launch(text, smallest, Warmth::cold, stop))
    folder_.save_launch(smallest, *verdict);
}

bool Reducer::try_next(const std::stop_token& stop) {
  const Candidate* candidate = search_->propose(journal_.jobs());
  if (candidate == nullptr) return false;
  if (search_->is_sweeping() && !std::exchange(has_seen_sweep_, true)) {
    finish_search(stop);
    return true;
  }
  report(search_->is_sweeping() ? "checking that it is minimal" : candidate->pass);
  const std::string text = render(candidate->kernel).text;
  const Trial trial = tester_.try_candidate(text, stop);
  account(*candidate, trial, text);
  const bool fails = trial.shown && (!checks_every_success_ || tester_.is_cured(text, stop));
  const double chance = candidate->chance;
  const passes::Size before = size_of(search_->best());
  // To cancel a build is to unload its driver, which can cost more than letting it end.
  const bool is_worth_cancelling = !trial.last.warm || trial.last.cost.wall_time > baseline().empty_cost.wall_time;
  if (!search_->record(fails) && is_worth_cancelling) pool_.drop_guesses();
  const passes::Size after = size_of(search_->best());
  stop_rule_.add_size(after.tokens);
  misses_ += fails ? 0 : 1;
  if (after < before) {
    PassFigures& figures = folder_.result().passes[candidate->pass];
    ++figures.gains;
    figures.tokens_removed += before.tokens - after.tokens;
    take_success(*trial.shown, stop);
  }
  // Without a prediction, no answer is a surprise.
  if (chance > 0) watch_for_flakiness(chance, fails, stop);
  return true;
}

// Misses, and above all surprises, may mean that the best kernel itself does not always fail. A control build tells.
void Reducer::watch_for_flakiness(double chance, bool failed, const std::stop_token& stop) {
  constexpr int controls_to_be_sure = 10;
  constexpr double unlikely = 0.25, likely = 0.8;
  constexpr int score_of_a_surprise = 4;  // that of a miss is 1
  constexpr int first_trigger = 7, later_trigger = 40;
  if (!failure().policy().watches_for_flakiness) return;
  const bool is_surprise = failed ? chance < unlikely : chance > likely;
  flakiness_score_ += is_surprise ? score_of_a_surprise : failed ? 0 : 1;
  // A control holds up a whole round.
  const int trigger = baseline().rate.attempts < controls_to_be_sure ? first_trigger : later_trigger;
  if (flakiness_score_ < trigger * static_cast<int>(journal_.jobs())) return;
  flakiness_score_ = 0;
  checkpoint(std::nullopt, stop);
}

// A short search triggers no control build, yet any of its misses may have been a flaky build.
// True if the search stands.
bool Reducer::add_last_controls(const std::stop_token& stop) {
  constexpr int first_builds = 2, enough = 5;
  while (failure().policy().watches_for_flakiness &&
         baseline().rate.attempts < std::min(first_builds + misses_, enough)) {
    if (!checkpoint(std::nullopt, stop)) return false;
  }
  return true;
}

void Reducer::account(const Candidate& candidate, const Trial& trial, const std::string& text) {
  PassFigures& figures = folder_.result().passes[candidate.pass];
  ++figures.builds;
  ++candidates_;
  stop_rule_.add_build(trial.last.cost);
  figures.seconds += trial.last.cost.wall_time.count();
  const Verdict& other = trial.last;
  const bool is_find = blames_compiler(other.outcome) && !other.over_limit;
  if (is_find && !failure().is_shown_by(other)) folder_.keep_other_failure(text, other);
}

void Reducer::take_success(const Verdict& verdict, const std::stop_token& stop) {
  constexpr int successes_between_checkpoints = 8;
  const Kernel& winner = search_->best();
  folder_.result().history.emplace_back(candidates_, size_of(winner).tokens);
  is_laid_out_ = false;
  ++unconfirmed_successes_;
  const bool needs_no_build = !verdict.warm && (baseline().cure.empty() || checks_every_success_);
  const bool has_halved = 2 * winner.tokens.size() < confirmed_.back().tokens.size();
  if (needs_no_build || unconfirmed_successes_ >= successes_between_checkpoints || (has_halved && !verdict.warm)) {
    checkpoint(verdict.warm ? std::nullopt : std::optional(verdict), stop);
  }
}

// Saves the best kernel if it fails in a new process and is cured as the input is. Otherwise the search starts again
// from an earlier one, as it does if the failure turns out to be flaky. True if the search stands.
bool Reducer::checkpoint(const std::optional<Verdict>& cold_verdict, const std::stop_token& stop) {
  const Kernel best = search_->best();
  const std::string text = render(best).text;
  const bool was_flaky = baseline().rate.is_flaky();
  const std::optional<Verdict> verdict = cold_verdict ? cold_verdict : tester_.confirm(text, stop).shown;
  if (verdict && (unconfirmed_successes_ == 0 || checks_every_success_ || tester_.is_cured(text, stop))) {
    if (std::exchange(unconfirmed_successes_, 0) > 0) save(best, text, *verdict);
    if (baseline().rate.is_flaky() == was_flaky) return true;
    progress_.note(
        fmt::format("The failure is flaky: it came in {} of {} builds. Each candidate is now built up to {} times.",
                    baseline().rate.failed, baseline().rate.attempts, baseline().rate.builds_to_be_sure()));
  } else if (verdict) {
    progress_.note(
        fmt::format("Stepping back: {} no longer cures the kernel, as it does the input.", to_string(baseline().cure)));
    checks_every_success_ = true;
  } else {
    step_back(stop);
  }
  start_search();
  return false;
}

void Reducer::step_back(const std::stop_token& stop) {
  constexpr int max_steps_back = 8;
  progress_.note("Stepping back: the best kernel does not fail in a new process.");
  tester_.distrust_warm_builds();
  if (unconfirmed_successes_ == 0) confirmed_.pop_back();
  for (++steps_back_; !confirmed_.empty() && steps_back_ <= max_steps_back; confirmed_.pop_back()) {
    const Kernel earlier = confirmed_.back();
    if (const auto verdict = tester_.confirm(render(earlier).text, stop).shown) {
      confirmed_.pop_back();
      folder_.distrust();
      save(earlier, render(earlier).text, *verdict);
      return;
    }
  }
  throw UnusableTarget(
      fmt::format("kernels that failed on {} before have stopped failing. Has the driver or the "
                  "machine's load changed? Reduce again into a new folder.",
                  to_string(folder_.result().spec.target)));
}

// The kernel laid out is the one to confirm. That one build also checks the search.
bool Reducer::finish_search(const std::stop_token& stop) {
  if (is_laid_out_) return true;
  report("confirming");
  const Kernel best = search_->best();
  const std::string plain = render(best).text;
  constexpr std::size_t max_tokens_laid_out = 50'000;
  const bool keeps_layout = preparation_ == Preparation::lines || best.tokens.size() > max_tokens_laid_out;
  const std::string text = keeps_layout ? plain : passes_.ask(passes::LayOut{best}, stop).value_or(plain);
  const bool was_flaky = baseline().rate.is_flaky();
  const std::optional<Verdict> verdict = tester_.confirm(text, stop).shown;
  if (!verdict || (unconfirmed_successes_ > 0 && !checks_every_success_ && !tester_.is_cured(text, stop))) {
    return checkpoint(std::nullopt, stop);
  }
  unconfirmed_successes_ = 0;
  save(best, text, *verdict);
  is_laid_out_ = true;
  if (baseline().rate.is_flaky() == was_flaky) return true;
  start_search();
  return false;
}

void Reducer::finish(Result::Status status, const std::stop_token& stop) {
  tester_.guess_with({});
  // A slow build is not worth the layout alone.
  constexpr Seconds quick(2);
  if (status == Result::Status::stopped && !folder_.result().law &&
      (unconfirmed_successes_ > 0 || folder_.result().verdict.cost.wall_time < quick))
    finish_search(stop);
  folder_.result().status = status;
  report("done", folder_.result().after.tokens);
}

void Reducer::save(const Kernel& kernel, const std::string& text, Verdict verdict, std::optional<GrowthLaw> law) {
  // Only the first and the latest few are worth their memory.
  constexpr std::size_t max_kept = 6;
  if (confirmed_.size() == max_kept) confirmed_.erase(confirmed_.begin() + 1);
  confirmed_.push_back(kernel);
  is_laid_out_ = false;
  report(activity_, size_of(kernel).tokens);
  folder_.save(kernel, text, failure().located(std::move(verdict)), std::move(law));
}

void Reducer::report(const std::string& activity, std::size_t tokens) {
  activity_ = activity;
  Result& result = folder_.result();
  result.builds = result.probes + result.unused_builds + journal_.builds();
  result.compiler_time = journal_.compiler_time();
  result.reproduced = baseline().rate.failed;
  result.attempts = baseline().rate.attempts;
  result.empty_cost = baseline().empty_cost;
  result.cure = baseline().cure;
  if (failure().policy().searches_by_cost) result.input_cost = baseline().input_cost;
  result.was_input_stopped = baseline().was_input_stopped;
  if (journal_.is_replaying()) return;
  progress_.status(
      {tokens != 0 ? tokens : size_of(search_->best()).tokens, result.before.tokens, result.builds, activity});
}

}  // namespace clshrink
