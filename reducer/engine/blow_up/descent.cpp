// Every state of the descent is a whole kernel with a count. It takes large steps and small cuts at a size where builds
// are quick. Whenever its tokens have halved, it is grown to the limit and saved. docs/blow-ups.md has the method.
#include "reducer/engine/blow_up/descent.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "oracle/base/errors.h"
#include "oracle/base/stop.h"
#include "reducer/engine/blow_up/cutter.h"
#include "reducer/engine/blow_up/first_cuts.h"
#include "reducer/engine/blow_up/maker.h"
#include "reducer/engine/blow_up/measure/tuning.h"
#include "reducer/engine/blow_up/saved_kernel.h"
#include "reducer/engine/blow_up/start_chooser.h"

namespace clshrink {
namespace {

using State = DescentState;

class Descent {
 public:
  explicit Descent(Reduction& reduction) : reduction_(reduction), meter_(reduction), saved_(meter_, reduction) {}

  // True if the saved kernel has a knob.
  bool run() {
    descend_in_time();
    if (!saved_.build()) return false;
    saved_.finish([this] { return time_of_a_result(); });
    return saved_.build()->scaled.has_knob();
  }

 private:
  void descend() {
    const Measured input = meter_.as_input(meter_.weighed({reduction_.prepared.kernel}));
    if (!step_past_culprit(input)) {
      start_from(save_culprit(input));
      take_large_step(false);
    }
    for (std::size_t misses = 0; misses < tuned::tries;) {
      const bool has_stalled = !cut_until_due();
      const bool has_held = save_best_or_go_back();
      misses += has_held ? 0 : 1;
      if (is_short_of_time()) {
        // There may still be time for a start, whose builds are quicker.
        if (take_large_step(true)) continue;
        break;
      }
      if (has_held && take_short_loop()) continue;
      if (has_held && (has_stalled || is_worth_a_large_step()) && !take_large_step(has_stalled) && has_stalled) break;
    }
  }

  // Where the input takes many times the limit, so does the culprit alone, and a start can be saved sooner.
  bool step_past_culprit(const Measured& input) {
    if (!is_time() || meter_.excess_of_input() < std::pow(tuned::range, 2) * meter_.excess_of_limit()) return false;
    const Maker maker(input.scaled, meter_, reduction_);
    const Measured live = meter_.as_input(meter_.weighed({maker.live(input.scaled.kernel)}));
    good_ = {.small = live, .instructions = live.scaled.instructions()};
    return take_large_step(false);
  }

  // A build that runs away must not take the time that the law needs.
  void descend_in_time() {
    const auto now = std::chrono::steady_clock::now();
    const bool has_budget = reduction_.deadline != std::chrono::steady_clock::time_point::max();
    const Seconds left = reduction_.deadline - now;
    const DeadlineStop early(
        reduction_.stop, now,
        has_budget ? std::optional(std::max(left - time_of_a_result(), left * 0.9)) : std::nullopt);
    const std::stop_token at_deadline = std::exchange(reduction_.stop, early.token());
    try {
      descend();
    } catch (const Interrupted&) {
      reduction_.was_hurried = true;
    }
    reduction_.stop = at_deadline;
    if (at_deadline.stop_requested()) throw Interrupted();
  }

  bool is_time() const { return meter_.resource() == Resource::time; }

  // The first part of the input that has its cost, or else all of it.
  State save_culprit(const Measured& input) {
    reduction_.reporter.show("looking for the kernel function with the cost");
    std::set<std::uint64_t> seen;
    for (const auto& make : likely_culprits(input.scaled, meter_, reduction_)) {
      std::optional<Scaled> part = make();
      if (!part || !seen.insert(fingerprint(part->kernel)).second) continue;
      // A build is too slow to spend on a few tokens.
      if (!tuned::is_gain(input.tokens(), part->kernel.tokens.size())) break;
      part = meter_.resized(std::move(*part), input.scaled.instructions() * (tuned::small_build / input.effort));
      const auto is_one_of_many = [](const Measured& measured) { return measured.scaled.count > 1; };
      const Measured alone =
          meter_.measure({*part}, {tuned::small_build, meter_.full_patience(), 1, is_one_of_many}).front();
      const bool is_innocent =
          is_time() &&
          alone.effort * std::pow(tuned::range, 2) <
              input.effort * std::min(1.0, alone.scaled.instructions() / input.scaled.instructions()) &&
          alone.effort < tuned::small_build;
      if (is_innocent || alone.score < tuned::min_likeness - tuned::spare_likeness) continue;
      if (std::optional<State> state = saved_at_full_size(alone)) return std::move(*state);
    }
    return {.small = input, .instructions = input.scaled.instructions()};
  }

  void start_from(State state, std::set<passes::Index> needed = {}) {
    good_ = std::move(state);
    needed_.merge(needed);
    cutter_.emplace(good_.small, ScaledCutter::Terms{good_.least_score(), good_.hides_steep_pass(), needed_, seed_++},
                    refused_, meter_, reduction_);
  }

  bool is_worth_a_large_step() const {
    const Measured& best = cutter_->best();
    return 2 * best.tokens() < tokens_at_large_step_ &&
           (best.effort > tuned::range * tuned::small_build || best.tokens() > 5 * tuned::short_kernel);
  }

  // Copies of the program bring any time to the limit, but a likeness with little to spare may be lost on the way.
  // Memory has to be seen to get there.
  bool needs_proof(const State& start) const {
    return !is_time() || (start.instructions == 0 && 2 * start.small.tokens() < saved_.tokens() &&
                          start.score < tuned::wanted_likeness + tuned::spare_likeness);
  }

  // To a part of the kernel with a count of its own. False if none promises more than the kernel as it is.
  bool take_large_step(bool has_stalled) {
    // A start only has to reach the limit, however slow the kernel is that it comes from.
    const auto is_too_late = [&] {
      return has_less_than(tuned::builds_in_reserve * (is_time() ? time_to_limit() : time_of_a_result()));
    };
    if (is_too_late()) return false;
    reduction_.reporter.show("looking for a part to repeat");
    tokens_at_large_step_ = good_.small.tokens();
    chooser_.look_in(good_, has_stalled);
    while (std::optional<State> start = chooser_.next(is_too_late)) {
      if (start->enlarged) saved_.offer(*start->enlarged);
      if (needs_proof(*start)) {
        const Measured small = start->small;
        start = saved_at_full_size(start->enlarged.value_or(small));
        if (!start) continue;
        start->small = small;
      }
      start_from(std::move(*start));
      trips_tried_ = 1;
      return true;
    }
    return false;
  }

  // In the innermost macro. An option against unrolling then cures the kernel. And early passes see less code, so that
  // a later pass takes its memory sooner.
  bool take_short_loop() {
    constexpr long most_trips = 16;
    Scaled loop = good_.small.scaled;
    loop.trips = std::min(most_trips, static_cast<long>(std::bit_floor(static_cast<unsigned long>(loop.count / 2))));
    if (loop.form != Form::macros || loop.trips < 4 * trips_tried_ || (is_time() && !reduction_.tester.has_cure()))
      return false;
    trips_tried_ = loop.trips;
    loop.set_count(rounded(loop, static_cast<double>(loop.count)));
    const Measured small =
        meter_.measure({meter_.weighed(std::move(loop))}, {tuned::small_build, tuned::range * good_.small.effort, 1})
            .front();
    std::optional<State> state = small.score >= good_.least_score() ? saved_at_full_size(small) : std::nullopt;
    if (state) start_from(std::move(*state));
    return state.has_value();
  }

  bool has_less_than(Seconds time) {
    const bool is_short = reduction_.deadline - std::chrono::steady_clock::now() < time;
    reduction_.was_hurried |= is_short;
    return is_short;
  }

  bool is_short_of_time(double results = tuned::builds_in_reserve) {
    return has_less_than(results * time_of_a_result());
  }

  Seconds time_to_limit() const { return Seconds(tuned::headroom * meter_.excess_of_limit()); }

  Seconds time_of_a_result() const {
    if (!is_time())
      return (saved_.build() ? saved_.build()->verdict : reduction_.tester.failure().verdict()).cost.wall_time;
    // Such a build may end at any time.
    if (cutter_ && !cutter_->best().has_ended)
      return std::midpoint(meter_.excess_of_limit(), meter_.full_patience().count()) * Seconds(1);
    const Seconds needed = good_.enlarged ? good_.largest : Seconds();
    return std::max(time_to_limit(), needed);
  }

  // False once the search has stalled.
  bool cut_until_due() {
    const Seconds start = meter_.spent();
    const std::size_t tokens = cutter_->best().tokens();
    const auto jobs = static_cast<double>(reduction_.runner.jobs());
    // The search has to earn its check, by a large gain or by a long time.
    const auto is_due = [&] {
      const std::size_t left = cutter_->best().tokens();
      const double checks = (meter_.spent() - start) / time_of_a_result() / jobs;
      return (2 * left < tokens && checks > 1) || (tuned::is_gain(tokens, left) && checks > 2 * tuned::range);
    };
    while (!is_due()) {
      const Measured* tried = is_short_of_time() ? nullptr : cutter_->step();
      if (tried == nullptr) return false;
      // Also a cut that has too little likeness left for the search to go on from it.
      saved_.offer(*tried);
    }
    return true;
  }

  // `like` is a state that it was cut from.
  std::optional<State> saved_at_full_size(Measured small, const State* like = nullptr) {
    const Measured grown =
        grow_to_limit(small, like != nullptr ? like->guess_for(small) : FullSize(), meter_, reduction_.reporter);
    if (!saved_.offer(grown)) return std::nullopt;
    // For memory, what there is to spare is the time until a build is given up.
    const double score = is_time()
                             ? (small.has_ended ? grown : small).score
                             : tuned::wanted_likeness *
                                   std::pow(meter_.full_patience() / grown.verdict.cost.cpu_time / tuned::range, 0.25);
    // Copies of a program keep its likeness, so a small build that seemed more alike than this one was only lucky.
    if (is_time()) small.score = std::min(small.score, score);
    return State{.small = std::move(small),
                 .score = score,
                 .largest = grown.effort,
                 .instructions = grown.scaled.instructions() / static_cast<double>(grown.scaled.programs),
                 .needs_programs = grown.scaled.programs > 1};
  }

  // False if the best kernel does not show the failure at full size. The search then goes back to one that does, and
  // asks for more.
  bool save_best_or_go_back() {
    std::vector<Measured> path = cutter_->path();
    path.back() = cutter_->tidy_best();
    if ((saved_.build() && path.back().tokens() >= saved_.build()->tokens()) ||
        size_of(with_knob(path.back().scaled)).tokens >= saved_.tokens()) {
      good_.small = path.back();
      return true;
    }
    const State first = good_;
    std::size_t good = 0, bad = path.size();
    // Small cuts before a large one are not worth a slow build.
    const auto is_gain = [&](const Measured& cut) { return tuned::is_gain(path.front().tokens(), cut.tokens()); };
    while (is_gain(path.back()) && !is_gain(path[good + 1])) ++good;
    for (std::size_t at = bad - 1; good + 1 < bad || at + 1 == path.size(); at = std::midpoint(good, bad)) {
      const std::optional<State> state = saved_at_full_size(path[at], &first);
      (state ? good : bad) = at;
      if (state) good_ = *state;
      if (good + 1 == path.size() && state) return cutter_->go_on(good_.small.score, good_.least_score()), true;
      // Where the small builds see what matters, the fault lies with no one cut.
      if ((state && !first.hides_steep_pass()) || bad == 0 || is_short_of_time(tuned::builds_in_reserve - 1)) break;
    }
    std::set<passes::Index> needed;
    if (bad == good + 1) {
      for (const passes::Token& token : path[good].scaled.kernel.tokens) needed.insert(token.id);
      for (const passes::Token& token : path[bad].scaled.kernel.tokens) needed.erase(token.id);
    }
    State stricter = good_;
    // The next cuts must do better than the one that failed, unless that was taken by luck.
    const double bar = std::min(path[bad].score + tuned::noise, is_time() ? tuned::wanted_likeness : HUGE_VAL);
    if (!first.hides_steep_pass())
      stricter.score = std::min(stricter.score - tuned::noise, stricter.small.score + tuned::wanted_likeness - bar);
    start_from(std::move(stricter), std::move(needed));
    return false;
  }

  Reduction& reduction_;
  Meter meter_;
  SavedKernel saved_;
  State good_;  // the last that is known to grow to the limit
  std::optional<ScaledCutter> cutter_;
  StartChooser chooser_{meter_, reduction_};
  std::set<std::uint64_t> refused_;
  std::set<passes::Index> needed_;  // by id, the tokens of cuts that have lost the failure at full size
  std::size_t tokens_at_large_step_ = 0;
  long trips_tried_ = 1;
  unsigned seed_ = 0;
};

}  // namespace

Rest descend_from_culprit(Reduction& reduction) {
  const Prepared& prepared = reduction.prepared;
  if (reduction.tester.failure().footprint().empty()) {
    reduction.reporter.note(
        "The compiler's stack could not be sampled well enough, so only the cost tells whether a smaller kernel has "
        "the same problem. The result may be expensive for another reason than the input. On Linux, sampling needs "
        "the library libdw (the package libdw1), and leave to use ptrace.");
    return Rest::needed;
  }
  if (prepared.preparation == passes::Preparation::expanded &&
      std::ranges::none_of(prepared.kernel.tokens, &passes::Token::kept)) {
    if (Descent(reduction).run()) {
      drop_options(reduction);
      shorten_command(reduction);
      return Rest::needless;
    }
    if (reduction.was_hurried && !reduction.best.is_input()) return Rest::needless;
  }
  if (reduction.best.is_input()) reduction.best.offer(prepared.kernel, reduction.stop);
  return Rest::needed;
}

}  // namespace clshrink
