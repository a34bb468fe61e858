#include "reducer/engine/blow_up/meter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reducer/engine/blow_up/measure/likeness.h"
#include "reducer/engine/blow_up/measure/tuning.h"
#include "reducer/engine/builds/limits.h"

namespace clshrink {

Scaled Meter::weighed(Scaled scaled) const {
  scaled.weight =
      reduction_.passes.ask(passes::Weigh{render(scaled.kernel), reduction_.parser.dialect()}, reduction_.stop)
          .value_or(passes::Weight{.faults = {"error: Clang cannot parse it"}});
  return scaled;
}

Scaled Meter::resized(Scaled scaled, double instructions) const {
  if (scaled.weight.instructions == 0) return scaled;
  if (scaled.form == Form::programs) {
    // Copies of a program take turns at the same memory.
    const bool can_grow = resource() == Resource::time && scaled.can_copy_program();
    scaled.count = can_grow ? rounded(scaled, instructions / scaled.weight.instructions) : 1;
    return scaled;
  }
  const auto distance = [&](const Scaled& each) { return std::abs(std::log(each.instructions() / instructions)); };
  Scaled nearest = scaled;
  // A constant may enter the code in any power, and a leap could keep our own Clang busy.
  double exponent = scaled.form == Form::macros ? 1 : 2;
  const double longest_step = scaled.form == Form::macros ? HUGE_VAL : 4;
  for (std::set<long> seen{scaled.count}; seen.size() < 8;) {
    const double step = std::min(std::pow(instructions / scaled.instructions(), 1 / exponent), longest_step);
    Scaled next = scaled;
    next.set_count(std::min(rounded(scaled, static_cast<double>(scaled.count) * step), scaled.most));
    if (!seen.insert(next.count).second) break;
    next = weighed(std::move(next));
    if (!std::ranges::includes(nearest.weight.faults, next.weight.faults)) break;
    exponent = std::log(next.instructions() / scaled.instructions()) /
               std::log(static_cast<double>(next.count) / static_cast<double>(scaled.count));
    // The estimate of nested loops is rough, and may stay level for a step down.
    if (!(exponent > 0.01) && step > 1) break;
    exponent = exponent > 1 / tuned::range ? exponent : 1;
    scaled = std::move(next);
    if (distance(scaled) < distance(nearest)) nearest = scaled;
    if (distance(scaled) < tuned::noise) break;
  }
  return nearest;
}

double Meter::instructions_for(const Measured& like, Seconds effort) {
  const double step = std::min(std::pow(effort / like.effort, 1 / tuned::usual_exponent), std::pow(tuned::range, 3));
  return like.scaled.instructions() * step;
}

Seconds Meter::effort_for(const Measured& like, double instructions) {
  return like.effort * std::pow(instructions / std::max(like.scaled.instructions(), 1.0), tuned::usual_exponent);
}

Scaled Meter::one_more(Scaled scaled) const {
  long count = scaled.count;
  while (rounded(scaled, static_cast<double>(count)) <= scaled.count) ++count;
  const bool can_grow = scaled.form != Form::programs || (resource() == Resource::time && scaled.can_copy_program());
  if (!can_grow || count > scaled.most) return scaled;
  Scaled more = scaled;
  more.set_count(std::min(rounded(scaled, static_cast<double>(count)), scaled.most));
  more = weighed(std::move(more));
  return std::ranges::includes(scaled.weight.faults, more.weight.faults) ? more : scaled;
}

double Meter::excess_of(const Cost& cost) const { return amount_of(resource(), cost) - amount_of(resource(), empty()); }

double Meter::excess_of_limit() const {
  const Limits& limits = reduction_.tester.baseline().with_margin;
  return excess_of(failure_.limit_crossed() ? Cost{limits.memory, limits.time} : failure_.verdict().cost);
}

Seconds Meter::full_patience() const {
  if (resource() == Resource::time)
    return reduction_.tester.baseline().with_margin.time + failure_.footprint().overtime;
  // Short code may take longer than the input to use the memory, but much longer is another blow-up.
  return slow_build + tuned::range * reduction_.tester.baseline().input_cost.cpu_time;
}

std::optional<Seconds> Meter::time_to_show(const Measured& measured) const {
  if (resource() != Resource::time || measured.scaled.has_knob()) return std::nullopt;
  for (Seconds time = tuned::range * tuned::small_build; time < measured.effort; time *= std::sqrt(tuned::range)) {
    const Limits limits{reduction_.tester.baseline().with_margin.memory, empty().cpu_time + time};
    if (likeness(failure_.footprint(), cut_off(measured.verdict, Resource::time, limits)) >=
        tuned::wanted_likeness + tuned::spare_likeness)
      return time;
  }
  return measured.has_ended ? std::nullopt : std::optional(measured.effort);
}

std::string Meter::text_of(const Scaled& scaled) const {
  constexpr std::size_t max_tokens_laid_out = 5000;
  const passes::Kernel kernel = with_knob(scaled);
  if (scaled.kernel.tokens.size() > max_tokens_laid_out) return render(kernel).text;
  return reduction_.passes.ask(passes::LayOut{kernel, true}, reduction_.stop).value_or(render(kernel).text);
}

oracle::Build Meter::build_of(std::string text, Seconds patience) const {
  const Limits& limits = reduction_.tester.baseline().with_margin;
  const Seconds time = empty().cpu_time + patience;
  oracle::Build build =
      failure_.build_of(std::move(text), reduction_.tester.options(), {limits.memory, std::min(limits.time, time)});
  build.overtime = std::min(build.overtime, time - build.limits.time);
  // Memory that an earlier build has freed would hide the growth, and only a new process counts for a result.
  build.cold = resource() == Resource::memory || time >= limits.time;
  return build;
}

Measured Meter::with_verdict(Measured measured, Seconds patience) const {
  const oracle::Verdict& verdict = measured.verdict;
  const oracle::Footprint& input = failure_.footprint();
  const oracle::Build build = build_of("", patience);
  const bool is_late = verdict.outcome == oracle::Outcome::time;
  measured.has_ended =
      verdict.outcome == oracle::Outcome::builds ||
      (is_late && build.overtime > Seconds() && verdict.cost.cpu_time < build.limits.time + build.overtime);
  // Where the input's whole build is known, the rest of a stopped one could be anything.
  const bool needs_end = input.overtime > Seconds() && !reduction_.tester.baseline().was_input_stopped;
  const bool was_cut_short = measured.was_cut_short =
      is_late && !measured.has_ended && (needs_end || empty().cpu_time + patience < full_patience());
  measured.likeness = likeness(input, verdict);
  measured.can_be_saved = !was_cut_short && !verdict.warm && failure_.is_shown_by(verdict) &&
                          likeness(input, verdict) >= tuned::likeness_to_save;

  const auto [alike, cost, pace] =
      small_likeness(input, verdict, resource() == Resource::time ? Seconds(excess_of_limit()) : Seconds());
  const double share_of_limit =
      resource() == Resource::memory ? amount_of(Resource::memory, cost) / excess_of_limit() : 0;
  measured.effort = std::max({cost.cpu_time, tuned::small_build * tuned::range * share_of_limit, Seconds(0.01)});
  // The beginning of a build will do if only the input's beginning is known, or if no count makes that build shorter.
  const bool is_comparable =
      was_cut_short ? resource() == Resource::time && (input.overtime == Seconds() || !measured.scaled.has_knob())
                    : measured.has_ended || failure_.verdict().signature.matches(verdict.signature);
  const bool has_enough_samples = measured.effort * std::pow(tuned::range, 1.5) > tuned::small_build;
  if (measured.can_be_saved || (is_comparable && has_enough_samples)) measured.score = alike;
  // Only more code in one function would make the beginning last longer.
  if (is_late && input.overtime == Seconds() && !was_cut_short && measured.scaled.form == Form::programs)
    measured.score = std::min(measured.score, measured.likeness);
  // Its beginning may be alike, but another pass has reached the limit.
  if (verdict.outcome == oracle::Outcome::memory) measured.score = std::min(measured.score, measured.likeness);
  if (resource() == Resource::memory)
    measured.score *= std::sqrt(std::min(1.0, pace / small_likeness(input, failure_.verdict()).pace));
  return measured;
}

Measured Meter::as_input(Scaled scaled) const {
  Measured input = with_verdict({.scaled = std::move(scaled), .verdict = failure_.verdict()}, full_patience());
  input.can_be_saved = false;
  return input;
}

Measured Meter::build(const Scaled& scaled, Seconds patience, std::span<const Scaled> next) {
  const Speculator guess = [&]() -> std::optional<oracle::Build> {
    if (next.empty()) return std::nullopt;
    return build_of(text_of(std::exchange(next, next.subspan(1)).front()), patience);
  };
  Measured measured{scaled, text_of(scaled)};
  measured.verdict = reduction_.runner.build(build_of(measured.text, patience), reduction_.stop, guess);
  spent_ += measured.verdict.cost.wall_time;
  return with_verdict(std::move(measured), patience);
}

std::vector<Measured> Meter::measure(std::vector<Scaled> all, const Aim& aim) {
  std::vector<Measured> results(all.size());
  std::vector<std::size_t> places(all.size());
  std::iota(places.begin(), places.end(), 0);
  for (int retries = 0; !all.empty(); ++retries) {
    std::vector<Scaled> again;
    std::vector<std::size_t> their_places;
    for (std::size_t at = 0; at < all.size(); ++at) {
      Measured measured = build(all[at], aim.patience, std::span(all).subspan(at + 1));
      Measured& result = results[places[at]];
      const bool is_too_small = measured.has_ended && measured.effort * aim.slack < aim.effort;
      const bool is_too_large = !measured.has_ended && measured.verdict.over_limit && !measured.can_be_saved;
      // Code may need its size to divide others.
      if (measured.verdict.outcome == oracle::Outcome::source_error && all[at].form == Form::number &&
          aim.retries > std::max(1, retries) && !all[at].is_power_of_two) {
        Scaled other = all[at];
        other.is_power_of_two = true;
        other.set_count(rounded(other, static_cast<double>(other.count)));
        if (other.count != all[at].count && other.count <= other.most)
          again.push_back(weighed(std::move(other))), their_places.push_back(places[at]);
      }
      if (retries < aim.retries && (is_too_small || is_too_large) && aim.is_worth_retrying(measured)) {
        Scaled other = resized(all[at], is_too_small ? instructions_for(measured, aim.effort)
                                                     : all[at].instructions() / std::pow(tuned::range, 1.5));
        const bool is_known = other.count == all[at].count || (retries > 0 && other.count == result.scaled.count);
        if (!is_known) again.push_back(std::move(other)), their_places.push_back(places[at]);
      }
      const double when_larger = std::max(result.likeness_when_larger, is_too_large ? measured.likeness : 0);
      const bool knows_more = measured.score > 0 || (measured.has_ended && measured.effort > result.effort);
      if (knows_more || result.score == 0) result = std::move(measured);
      result.likeness_when_larger = when_larger;
    }
    all = std::move(again);
    places = std::move(their_places);
  }
  return results;
}

}  // namespace clshrink
