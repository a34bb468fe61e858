// Drives the search for cuts on the real compiler.
#include <fmt/format.h>

#include "oracle/base/errors.h"
#include "reducer/engine/builds/limits.h"
#include "reducer/engine/reduction/stop_rule.h"
#include "reducer/engine/reduction/strategies.h"
#include "reducer/engine/search/search.h"

namespace clshrink {
namespace {

class Cutter {
 public:
  Cutter(Reduction& reduction, bool by_cost)
      : reduction_(reduction),
        tester_(reduction.tester),
        best_(reduction.best),
        stop_(reduction.stop),
        by_cost_(by_cost) {}
  Cutter(const Cutter&) = delete;
  Cutter& operator=(const Cutter&) = delete;
  ~Cutter() { tester_.guess_with({}); }

  void run() {
    start_search();
    do {
      while (!(by_cost_ && stop_rule_.has_ended()) && !is_time_for_the_command() && try_next()) {
        if (stop_.stop_requested()) throw Interrupted();
      }
    } while (!stands(best_.save_laid_out(stop_)) || !add_last_controls());
    reduction_.result().is_minimal = search_->is_sweeping() && !has_made_way_;
  }

 private:
  void start_search() {
    search_.emplace(
        best_.kernel(), reduction_.parser.analyser(),
        Search::Settings{.hints = tester_.failure().hints(), .by_cost = by_cost_, .is_quick = reduction_.is_quick});
    tester_.guess_with([this]() -> std::optional<oracle::Build> {
      const Candidate* candidate = search_->foresee();
      if (candidate == nullptr) return std::nullopt;
      return tester_.build_of_candidate(render(candidate->kernel).text);
    });
    has_seen_sweep_ = false;
    flakiness_score_ = 0;
    stop_rule_ = StopRule(tester_.failure().verdict().cost);
  }

  // The flags that a failure needs are often the user's workaround, so they are worth more than the last few cuts.
  bool is_time_for_the_command() {
    constexpr double builds_for_a_command = 30, largest_share = 0.1;
    const Seconds needed = builds_for_a_command * reduction_.result().verdict.cost.wall_time;
    has_made_way_ |= has_command_to_shorten(reduction_.result().spec.target) &&
                     needed < largest_share * (reduction_.deadline - start_) &&
                     reduction_.deadline - std::chrono::steady_clock::now() < needed;
    reduction_.was_hurried |= has_made_way_;
    return has_made_way_;
  }

  // Takes the answer of one of Best's checks.
  bool stands(bool has_passed) {
    if (!has_passed) start_search();
    return has_passed;
  }

  // False if there is no candidate left.
  bool try_next() {
    const Candidate* candidate = search_->propose(reduction_.runner.jobs());
    if (candidate == nullptr) return false;
    // The sweep seldom gains much, so the user gets a readable kernel before it.
    if (search_->is_sweeping() && !std::exchange(has_seen_sweep_, true)) {
      stands(best_.save_laid_out(stop_));
      return true;
    }
    reduction_.reporter.show(search_->is_sweeping() ? "checking that it is minimal" : "cutting: " + candidate->pass);

    const std::string text = render(candidate->kernel).text;
    const Trial trial = tester_.try_candidate(text, stop_);
    PassFigures& figures = reduction_.result().passes[candidate->pass];
    account(trial.last, text, figures);
    const bool fails = trial.shown && best_.keeps_cure(text, stop_);
    const double chance = candidate->chance;
    const passes::Size before = size_of(search_->best());
    // To cancel a build is to unload its driver, which can cost more than letting it end.
    const bool is_worth_cancelling =
        !trial.last.warm || trial.last.cost.wall_time > tester_.baseline().empty_cost.wall_time;
    if (!search_->record(fails) && is_worth_cancelling) reduction_.runner.drop_guesses();

    const passes::Size after = size_of(search_->best());
    stop_rule_.add_size(after.tokens);
    misses_ += fails ? 0 : 1;
    if (after < before) {
      ++figures.gains;
      figures.tokens_removed += before.tokens - after.tokens;
      reduction_.result().history.emplace_back(candidates_, after.tokens);
      reduction_.reporter.show_size(after.tokens);
      stands(best_.take_gain(search_->best(), *trial.shown, stop_));
    }
    // Without a prediction, no answer is a surprise.
    if (chance > 0) watch_for_flakiness(chance, fails);
    return true;
  }

  void account(const oracle::Verdict& verdict, const std::string& text, PassFigures& figures) {
    ++candidates_;
    ++figures.builds;
    figures.seconds += verdict.cost.wall_time.count();
    stop_rule_.add_build(verdict.cost);
    if (is_reducible(verdict.outcome) && !verdict.over_limit && !tester_.failure().is_shown_by(verdict))
      reduction_.folder.keep_other_failure(text, verdict);
  }

  // Many misses, and above all surprises, may mean that the best kernel itself does not always fail. A control build
  // tells.
  void watch_for_flakiness(double chance, bool failed) {
    constexpr int controls_to_be_sure = 10;
    constexpr double unlikely = 0.25, likely = 0.8;
    constexpr int score_of_a_surprise = 4;  // that of a miss is 1
    constexpr int first_trigger = 7, later_trigger = 40;
    if (!tester_.failure().policy().watches_for_flakiness) return;
    const bool is_surprise = failed ? chance < unlikely : chance > likely;
    flakiness_score_ += is_surprise ? score_of_a_surprise : failed ? 0 : 1;
    // A control holds up all the jobs, so more jobs get fewer controls.
    const int trigger = tester_.baseline().rate.attempts < controls_to_be_sure ? first_trigger : later_trigger;
    if (flakiness_score_ < trigger * static_cast<int>(reduction_.runner.jobs())) return;
    flakiness_score_ = 0;
    stands(best_.confirm(stop_));
  }

  // A short search triggers no control build, yet any of its misses may have been a flaky build.
  bool add_last_controls() {
    constexpr int first_builds = 2, enough = 5;
    while (tester_.failure().policy().watches_for_flakiness &&
           tester_.baseline().rate.attempts < std::min(first_builds + misses_, enough)) {
      if (!stands(best_.confirm(stop_))) return false;
    }
    return true;
  }

  Reduction& reduction_;
  FailureTester& tester_;
  Best& best_;
  std::stop_token stop_;
  bool by_cost_;
  std::optional<Search> search_;
  StopRule stop_rule_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool has_seen_sweep_ = false, has_made_way_ = false;
  int flakiness_score_ = 0, misses_ = 0;
  int candidates_ = reduction_.result().history.empty() ? 0 : reduction_.result().history.back().first;
};

// With a lower limit to try, if there is room for one.
void warn_of_slow_builds(const Cost& cost, const Baseline& baseline, const Reporter& reporter) {
  constexpr double usual_builds = 100;
  if (cost.wall_time < slow_build) return;
  const std::uint64_t megabytes = (baseline.empty_cost.memory * 3).count >> 20;
  const double seconds = std::ceil(3 + 4 * baseline.empty_cost.cpu_time.count());
  const bool is_memory = baseline.failure->resource() == Resource::memory;
  const bool is_lower = is_memory ? Bytes{megabytes << 20} < std::min(cost.memory, baseline.limits.memory) * 0.75
                                  : seconds < 0.75 * baseline.limits.time.count();
  const std::string lower =
      is_memory ? fmt::format("--max-memory {}M", megabytes) : fmt::format("--timeout {}s", seconds);
  reporter.note(fmt::format("Each failing build takes {}, so the reduction may take {}.{}", to_string(cost.wall_time),
                            to_string(cost.wall_time * usual_builds),
                            is_lower ? " A lower limit is reached sooner: try " + lower + "." : ""));
}

// How far past the limit the result goes, up to twice the limit.
Cost measure_result(Reduction& reduction) {
  const Limits &limits = reduction.tester.baseline().limits, &most = reduction.result().default_limits;
  const Limits twice{std::max(limits.memory, std::min(limits.memory * 2, most.memory)),
                     std::max(limits.time, std::min(limits.time * 2, most.time))};
  return reduction.runner.build({reduction.best.saved_text(), reduction.tester.options(), twice}, reduction.stop).cost;
}

}  // namespace

Rest cut_code(Reduction& reduction) {
  Cutter(reduction, false).run();
  reduction.result().was_quick = reduction.is_quick;
  return Rest::needed;
}

Rest cut_code_against_limit(Reduction& reduction) {
  warn_of_slow_builds(reduction.result().verdict.cost, reduction.tester.baseline(), reduction.reporter);
  Cutter(reduction, true).run();
  if (reduction.tester.failure().limit_crossed()) reduction.result().cost = measure_result(reduction);
  return Rest::needed;
}

}  // namespace clshrink
