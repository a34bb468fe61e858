// Reduces a blow-up to a short unit and a count, by a ladder of saved results: first the kernel without its dead code,
// then ever smaller units. Each rung is built at full size and compared with the input, so a stop leaves the last rung.
#include "reducer/engine/blow_up/ladder.h"

#include "reducer/engine/blow_up/measure/likeness.h"
#include "reducer/engine/blow_up/measure/tuning.h"
#include "reducer/engine/blow_up/regrowth.h"
#include "reducer/engine/blow_up/unit_search.h"

namespace clshrink {
namespace {

class Ladder {
 public:
  explicit Ladder(Reduction& reduction)
      : reduction_(reduction), gauge_(reduction), saved_tokens_(reduction.result().before.tokens) {
    const Failure& failure = reduction.tester.failure();
    const Seconds limit = reduction.tester.baseline().limits.time;
    rung_time_ = spare_time_ =
        2 * (failure.resource() == Resource::time ? limit * tuned::time_headroom : failure.verdict().cost.cpu_time);
  }

  // True if the saved kernel is a repeated unit.
  bool climb() {
    reduction_.reporter.show("removing dead code");
    const auto [kernel, time] = save_part_with_the_cost();
    gauge_.learn_size(kernel);
    std::vector<Measured> starts = find_starts(kernel, time, gauge_, reduction_);
    const std::size_t max_starts = is_repeated_ ? 2 : 3;
    for (std::size_t tried = 0; tried < max_starts && !starts.empty() && !has_unit_ && !reduction_.was_hurried;
         ++tried) {
      descend(UnitSearch(starts.back(), gauge_, reduction_));
      starts.pop_back();
    }
    // The saved rung is known to grow back. It is the last start, since it takes the longest to cut.
    if (is_repeated_ && !has_unit_ && !reduction_.was_hurried) {
      if (const auto rung = gauge_.measure(once(kernel))) descend(UnitSearch(*rung, gauge_, reduction_));
    }
    return is_repeated_;
  }

  void measure_growth() {
    reduction_.reporter.show("measuring the growth");
    const bool is_saved = reduction_.best.saved_text() == gauge_.text_of(last_.scaled);
    complete_law(last_, gauge_);
    // A further size takes a further macro, and the folder would keep the shorter text with its shorter law.
    if (is_saved) reduction_.folder.distrust();
    reduction_.best.save(repeat(last_.scaled), gauge_.text_of(last_.scaled), last_.verdict, last_.law);
    reduction_.result().cost = last_.verdict.cost;
  }

 private:
  Scaled once(const passes::Kernel& part) const { return {part, gauge_.unit_of(part), 1, Form::programs}; }

  double share_of_cost(const oracle::Verdict& verdict) const {
    const Failure& failure = reduction_.tester.failure();
    const auto excess_of = [&](const Cost& cost) {
      return amount_of(failure.resource(), cost) -
             amount_of(failure.resource(), reduction_.tester.baseline().empty_cost);
    };
    return excess_of(verdict.cost) / excess_of(failure.verdict().cost);
  }

  // A library of many kernels may be slow only because all of them add up.
  std::optional<passes::Kernel> kernels_like_all(const passes::Kernel& live) {
    const Failure& failure = reduction_.tester.failure();
    auto sample = failure.resource() == Resource::time ? sample_of(Uncalled::kernels, live, reduction_) : std::nullopt;
    if (!sample) return std::nullopt;
    const oracle::Verdict verdict = gauge_.build_in_full(once(*sample));
    // Time that is spread thinly needs a long build to look alike, so this only rules out a plainly unfair sample.
    const bool is_fair = share_of_cost(verdict) > tuned::share_of_uncalled / 2 &&
                         likeness(failure.footprint(), verdict) >= tuned::min_likeness / 2;
    return is_fair ? sample : std::nullopt;
  }

  // That is the live code, a sample of it, or with some compilers a sample of the dead code. Returns it with the time
  // of one build.
  std::pair<passes::Kernel, Seconds> save_part_with_the_cost() {
    const passes::Kernel& input = reduction_.prepared.kernel;
    const Seconds input_time = reduction_.tester.failure().verdict().cost.cpu_time;
    passes::Kernel part = without_unused_code(input, reduction_.parser.analyser());
    if (const auto sample = kernels_like_all(part)) {
      part = *sample;
    } else if (2 * part.tokens.size() > input.tokens.size()) {
      return {part, input_time};
    } else if (2 * share_of_cost(gauge_.build_in_full(once(part))) < 1) {
      part = sample_of(Uncalled::helpers, input, reduction_).value_or(part);
    }
    const Regrown regrown = grow_back(once(part), gauge_, reduction_);
    save(regrown);
    return {part, regrown.law.rows.empty() ? input_time : regrown.law.rows.front().cost.cpu_time};
  }

  bool is_short_of_time() {
    return reduction_.was_hurried |= reduction_.deadline - std::chrono::steady_clock::now() < rung_time_ + spare_time_;
  }

  // Then builds are quick, and the plain search does better.
  bool fails_without_copies(const Measured& unit) {
    if (!unit.is_failure || !reduction_.best.offer(unit.scaled.kernel, reduction_.stop)) return false;
    is_repeated_ = false;
    return has_unit_ = true;
  }

  void descend(UnitSearch search) {
    constexpr int max_misses = 3;
    std::size_t rung_tokens = SIZE_MAX;
    bool has_stepped_back = false;
    for (int misses = 0; misses < max_misses;) {
      // A rung is worth its builds once the unit has halved, and the search has taken as long as they will.
      const Seconds start = gauge_.spent();
      const auto is_rung_due = [&] {
        const std::size_t tokens = search.units().back().tokens();
        // After a miss, the search is not sent down the same path before something is saved.
        if (has_stepped_back && rung_tokens == SIZE_MAX) return true;
        return 2 * tokens < rung_tokens && gauge_.spent() - start > rung_time_;
      };
      bool goes_on = true;
      while (goes_on && !is_rung_due()) {
        if (fails_without_copies(search.units().back())) return;
        goes_on = !is_short_of_time() && search.step();
      }

      const Measured& unit = search.units().back();
      if (unit.tokens() >= rung_tokens) return;
      const Seconds before = gauge_.spent();
      const Regrown regrown = grow_back(unit, gauge_, reduction_);
      rung_time_ = std::max(rung_time_, gauge_.spent() - before);  // a unit may take far longer than the input
      if (regrown.likeness > 0) search.calibrate(unit, regrown.likeness);
      if (save(regrown)) {
        has_unit_ = true;
        rung_tokens = unit.tokens();
        if (!goes_on) return;
      } else {
        ++misses;
        has_stepped_back = search.step_back();
        if (!has_stepped_back) return;
      }
    }
  }

  bool save(Regrown regrown) {
    if (!regrown.is_failure) return false;
    const Scaled& scaled = regrown.scaled;
    // A huge array, say, needs no copies.
    const bool needs_copies = scaled.copies * scaled.programs > 1;
    const passes::Kernel kernel = needs_copies ? repeat(scaled) : scaled.kernel;
    const std::size_t tokens = size_of(kernel).tokens;
    if (tokens >= saved_tokens_) return true;
    if (needs_copies) {
      const std::string text = gauge_.text_of(scaled);
      if (!reduction_.tester.is_cured(text, reduction_.stop)) reduction_.tester.drop_cure();
      reduction_.best.save(kernel, text, regrown.verdict, regrown.law);
      last_ = std::move(regrown);
    } else if (!reduction_.best.offer(kernel, reduction_.stop)) {
      return false;
    }
    is_repeated_ = needs_copies;
    saved_tokens_ = tokens;
    reduction_.result().history.emplace_back(reduction_.runner.builds(), tokens);
    return true;
  }

  Reduction& reduction_;
  Gauge gauge_;
  Seconds rung_time_, spare_time_;  // what the next rung should take, and what is kept in hand besides
  std::size_t saved_tokens_;
  Regrown last_;
  bool has_unit_ = false, is_repeated_ = false;
};

}  // namespace

Rest repeat_unit(Reduction& reduction) {
  const Prepared& prepared = reduction.prepared;
  if (reduction.tester.failure().footprint().empty()) {
    reduction.reporter.note(
        "The compiler's stack could not be sampled well enough, so only the cost tells whether a smaller kernel has "
        "the same problem. The result may be expensive for another reason than the input.");
    return Rest::needed;
  }
  if (prepared.preparation == passes::Preparation::expanded &&
      std::ranges::none_of(prepared.kernel.tokens, &passes::Token::kept)) {
    if (Ladder ladder(reduction); ladder.climb()) {
      ladder.measure_growth();
      drop_options(reduction);
      return Rest::needless;
    }
    reduction.reporter.note(
        "Repeating a part of the kernel does not help here, so the reduction goes on by removing code.");
  }
  if (reduction.best.is_input()) reduction.best.offer(prepared.kernel, reduction.stop);
  return Rest::needed;
}

}  // namespace clshrink
