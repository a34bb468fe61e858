#include "reducer/engine/blow_up/growth.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reducer/engine/blow_up/measure/tuning.h"

namespace clshrink {
namespace {

// The sizes that the next build would have if this one misses, for the idle slots.
std::vector<Scaled> neighbours_of(const Scaled& scaled, const Meter& meter) {
  std::vector<Scaled> sizes;
  for (const double factor : {1.2, 1.45, 1.75, 0.8, 2.1})
    sizes.push_back(meter.resized(scaled, factor * scaled.instructions()));
  return sizes;
}

class Grower {
 public:
  Grower(const Measured& small, Meter& meter, Reporter& reporter)
      : meter_(meter), reporter_(reporter), last_(small), most_alike_(small) {
    if (small.was_cut_short && !small.scaled.has_knob()) build(small.scaled);
  }

  // Passes grow at different rates, so the likeness may rise up to some size and then fall.
  void raise_count(FullSize first_guess) {
    const bool is_time = meter_.resource() == Resource::time;
    if (is_time && !last_.has_ended && !last_.scaled.has_knob()) return;
    // More copies of a program would be no more alike.
    if (is_time && last_.verdict.over_limit && last_.scaled.form == Form::programs) return;
    if (first_guess.needs_programs) {
      if (first_guess.instructions > last_.scaled.instructions() * tuned::headroom)
        build(meter_.resized(last_.scaled, first_guess.instructions));
      return;
    }
    double too_many = HUGE_VAL;  // instructions
    double exponent = last_.scaled.form == Form::programs ? 1 : tuned::usual_exponent;
    Measured below = last_;
    // Memory grows at least in line with the code, and in too large a build an earlier pass takes all the time.
    if (!is_time)
      first_guess.instructions = std::min(first_guess.instructions,
                                          below.scaled.instructions() * std::min(shortfall(below), longest_step(true)));
    for (std::size_t builds = 0; builds < tuned::tries && !last_.can_be_saved; ++builds) {
      const double from = below.scaled.instructions();
      // Past a limit on time, only a larger build could be more alike.
      const double step = is_time && below.verdict.over_limit
                              ? std::sqrt(tuned::range)
                              : std::min(std::pow(shortfall(below), 1 / exponent), longest_step(builds == 0));
      const double wanted =
          std::min(builds == 0 && first_guess.instructions > from ? first_guess.instructions : from * step,
                   std::sqrt(from * too_many));
      Scaled next = meter_.resized(below.scaled, wanted);
      // A constant may have long steps, and then too small a build is the cheaper mistake.
      if (Scaled more = meter_.one_more(next);
          next.count == below.scaled.count || (next.instructions() * std::sqrt(tuned::headroom) < wanted &&
                                               more.instructions() < wanted * std::sqrt(tuned::range)))
        next = std::move(more);
      // Copies of the program take finer steps, and lose no likeness.
      if (is_time && next.instructions() > wanted * std::sqrt(tuned::range) && below.scaled.can_copy_program() &&
          below.score >= tuned::likeness_to_save)
        return;
      if (next.count <= below.scaled.count || next.instructions() >= too_many) return;
      build(next, is_time ? std::max({below.effort * tuned::range, first_guess.effort,
                                      Seconds(meter_.excess_of_limit() * tuned::headroom)}) *
                                std::sqrt(tuned::range) * tuned::headroom
                          : Seconds::max());
      if (is_time && !last_.has_ended && !last_.can_be_saved && last_.score == 0) {
        if (last_.likeness < tuned::min_likeness - tuned::spare_likeness) return;
        too_many = next.instructions();
        continue;
      }
      if (is_time &&
          (is_losing_likeness(below) || (last_.verdict.over_limit && last_.score < below.score + tuned::noise)))
        return;
      if (!is_time && last_.verdict.outcome == oracle::Outcome::memory) {
        too_many = next.instructions();  // an earlier pass has crossed the limit
        continue;
      }
      // An earlier pass is overtaking the input's, and a larger size would favour it more.
      if (!is_time && last_.likeness < std::min(below.likeness, tuned::min_likeness - tuned::spare_likeness)) return;
      if (!is_time && time_at_limit(below, last_) > meter_.full_patience()) return;
      if (last_.has_ended)
        exponent = std::log(shortfall(below) / shortfall(last_)) / std::log(next.instructions() / from);
      // The compiler declines to unroll, or folds the copies into one.
      if (!(exponent > 1 / (tuned::range * tuned::range))) return;
      exponent = std::max(exponent, 1.0);
      below = last_;
    }
  }

  // This keeps the likeness as it is.
  void copy_program() {
    if (last_.scaled.form == Form::programs && last_.verdict.over_limit) return;
    Measured base = most_alike_;
    const auto copies_of = [](Scaled& scaled) -> long& {
      return scaled.form == Form::programs ? scaled.count : scaled.programs;
    };
    long too_many = LONG_MAX;
    for (std::size_t builds = 0; builds < tuned::tries && !last_.can_be_saved; ++builds) {
      if (meter_.resource() != Resource::time || !base.has_ended || base.verdict.over_limit ||
          !base.scaled.can_copy_program() || base.score < tuned::min_likeness - tuned::noise)
        return;
      Scaled next = base.scaled;
      long& copies = copies_of(next);
      copies = std::min(std::lround(std::ceil(static_cast<double>(copies) * shortfall(base))),
                        std::midpoint(copies, too_many));
      if (next.form == Form::programs) copies = rounded(next, static_cast<double>(copies));
      if (copies <= copies_of(base.scaled)) return;
      build(next);
      // Some passes take more than twice as long for twice the functions.
      if (!last_.has_ended && last_.score == 0) {
        too_many = copies;
      } else {
        base = last_;
      }
    }
  }

  const Measured& last() const { return last_; }

 private:
  // A loss is no matter while there is much to spare, or if the count is the only way to grow.
  bool is_losing_likeness(const Measured& smaller) const {
    const double enough =
        last_.scaled.can_copy_program() ? tuned::wanted_likeness + tuned::spare_likeness : tuned::likeness_to_save;
    return last_.score < std::min(smaller.score - tuned::noise, enough);
  }

  // A leap into a steep pass wastes a whole slow build, so the first step only learns the exponent. The time of a
  // blow-up in memory may run away at any step.
  double longest_step(bool is_first) const {
    if (meter_.resource() == Resource::memory) return std::pow(tuned::range, 1.25);
    return std::pow(tuned::range, is_first && last_.scaled.form != Form::programs ? 1 / tuned::usual_exponent : 3);
  }

  // That a blow-up in memory should take, if its time goes on growing as it has between these two.
  Seconds time_at_limit(const Measured& smaller, const Measured& larger) const {
    const double gain = std::max(shortfall(smaller) / shortfall(larger), tuned::headroom);
    const double exponent = std::log(larger.effort / smaller.effort) / std::log(gain);
    return larger.verdict.cost.cpu_time *
           std::pow(shortfall(larger), std::clamp(exponent, tuned::usual_exponent, tuned::range));
  }

  // How many times its cost is needed.
  double shortfall(const Measured& measured) const {
    const double cost =
        meter_.resource() == Resource::time ? measured.effort.count() : meter_.excess_of(measured.verdict.cost);
    const double headroom = meter_.resource() == Resource::time ? tuned::headroom : std::sqrt(tuned::headroom);
    // An input that is only just slow has a low limit, but its result should be as slow as itself.
    const double input = meter_.resource() == Resource::time ? std::min(tuned::headroom * meter_.excess_of_input(),
                                                                        tuned::chosen_limit.cpu_time.count())
                                                             : 0;
    return headroom * std::max(meter_.excess_of_limit(), input) / std::max(cost, 0.01);
  }

  void build(const Scaled& scaled, Seconds patience = Seconds::max()) {
    reporter_.show(fmt::format("checking {} tokens at full size", scaled.kernel.tokens.size()));
    last_ = meter_.build(scaled, std::min(patience, meter_.full_patience()), neighbours_of(scaled, meter_));
    if (last_.has_ended && !last_.verdict.over_limit && last_.score > most_alike_.score - tuned::noise)
      most_alike_ = last_;
  }

  Meter& meter_;
  Reporter& reporter_;
  Measured last_, most_alike_;
};

GrowthLaw::Row row_of(const Measured& built) {
  const Scaled& scaled = built.scaled;
  const long count = scaled.count / scaled.trips;
  return {count, setting_for(scaled, count), built.verdict.cost, !built.has_ended,
          scaled.form == Form::number ? scaled.instructions() : 0};
}

// The largest first.
std::vector<Scaled> smaller_sizes(const Scaled& scaled, const Meter& meter) {
  std::vector<Scaled> sizes;
  if (scaled.form == Form::number) {
    for (const double share : {0.55, 0.3, 0.15}) {
      const Scaled& larger = sizes.empty() ? scaled : sizes.back();
      Scaled next = meter.resized(larger, share * scaled.instructions());
      if (next.count == larger.count && next.count > 1)
        next.set_count(next.is_power_of_two ? next.count / 2 : next.count - 1);
      if (next.count < larger.count) sizes.push_back(meter.weighed(std::move(next)));
    }
    return sizes;
  }
  const std::vector<long> counts = counts_up_to(scaled.count / scaled.trips);
  for (auto count = counts.rbegin() + 1; count != counts.rend() && sizes.size() < 3; ++count)
    sizes.emplace_back(scaled).set_count(*count * scaled.trips);
  for (Scaled& size : sizes) size = meter.weighed(std::move(size));
  return sizes;
}

}  // namespace

Measured grow_to_limit(const Measured& small, FullSize first_guess, Meter& meter, Reporter& reporter) {
  Grower grower(small, meter, reporter);
  grower.raise_count(first_guess);
  grower.copy_program();
  return grower.last();
}

std::vector<Measured> smaller_builds(const Measured& saved, Meter& meter, std::span<const Measured> known) {
  const std::vector<Scaled> sizes = smaller_sizes(saved.scaled, meter);
  std::vector<Measured> builds;
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    const auto same = std::ranges::find(known, sizes[at].count, [](const Measured& each) { return each.scaled.count; });
    builds.push_back(
        same != known.end() ? *same : meter.build(sizes[at], meter.full_patience(), std::span(sizes).subspan(at + 1)));
  }
  return builds;
}

GrowthLaw law_of(const Measured& saved, std::span<const Measured> smaller, const Cost& empty, Resource resource) {
  const Scaled& scaled = saved.scaled;
  GrowthLaw law{.knob = knob_for(scaled.kernel),
                .rows = {row_of(saved)},
                .is_of_memory = resource == Resource::memory,
                .empty_cost = empty,
                .repeats_program = scaled.form == Form::programs};
  // A size that crosses the limit in other passes has another blow-up.
  for (const Measured& built : smaller)
    if (built.verdict.over_limit ? built.likeness >= tuned::min_likeness : built.has_ended)
      law.rows.insert(law.rows.begin(), row_of(built));
  // A constant of the user's may make no sense at 1.
  law.one_copy = scaled.form == Form::number ? law.rows.front().setting : setting_for(scaled, 1);
  return law;
}

}  // namespace clshrink
