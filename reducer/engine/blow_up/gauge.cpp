#include "reducer/engine/blow_up/gauge.h"

#include <cmath>

#include "reducer/engine/blow_up/measure/likeness.h"

namespace clshrink {
namespace {

// In the wanted form where that is possible. Macros of loops need many copies, a body with a label cannot be copied,
// and only the user's own loop can make a kernel smaller than it is.
std::optional<Scaled> near_scale(const Scaled& scaled, Form wanted, double scale) {
  for (const Form form : {scale < 0.7 ? Form::users_loop : wanted, Form::macros, Form::programs})
    if (auto repeated = at_scale(
            scaled, form, form == Form::macros_of_loops || form == Form::users_loop ? scale : std::max(scale, 1.0)))
      return repeated;
  return std::nullopt;
}

}  // namespace

Gauge::Gauge(Reduction& reduction) : reduction_(reduction), failure_(reduction.tester.failure()) {
  // The input shows the failure at its own cost, so no small build needs more.
  const Cost input = small_likeness(failure_.footprint(), failure_.verdict()).cost;
  small_ = {std::min(tuned::small_build.memory, input.memory * (1 / tuned::small_build_range)),
            std::min(tuned::small_build.cpu_time, input.cpu_time)};
}

void Gauge::learn_size(const passes::Kernel& kernel) {
  const Baseline& baseline = reduction_.tester.baseline();
  if (failure_.resource() == Resource::time && baseline.was_input_stopped &&
      baseline.limits.time < baseline.empty_cost.cpu_time + tuned::small_build_range * tuned::small_build.cpu_time)
    full_size_ = unit_of(kernel).instructions;
}

passes::Unit Gauge::unit_of(const passes::Kernel& kernel) const {
  return reduction_.passes.ask_or_empty(passes::FindUnit{render(kernel), reduction_.parser.dialect()}, reduction_.stop);
}

std::optional<Scaled> Gauge::scale(passes::Kernel kernel, Form form, const Measured* like) const {
  constexpr double instructions_of_a_small_build = 6000;  // a first guess, from GPU compilers
  const passes::Unit unit = unit_of(kernel);
  if (unit.instructions == 0) return std::nullopt;
  const double wanted = like == nullptr
                            ? full_size_.value_or(instructions_of_a_small_build)
                            : like->scaled.unit.instructions * scale_of(like->scaled) / std::sqrt(like->load);
  return near_scale({std::move(kernel), unit}, form, wanted / unit.instructions);
}

oracle::Build Gauge::small_build_of(const Scaled& scaled) const {
  const Baseline& baseline = reduction_.tester.baseline();
  const Limits limits{
      baseline.with_margin.memory,
      full_size_ ? baseline.limits.time : baseline.empty_cost.cpu_time + tuned::small_build_range * small_.cpu_time};
  oracle::Build build = failure_.build_of(render(repeat(scaled)).text, reduction_.tester.options(), limits);
  build.overtime = {};
  // Memory that an earlier build has freed would hide the growth. Time is the same in a warm process.
  build.cold = failure_.resource() == Resource::memory;
  return build;
}

std::optional<Measured> Gauge::measure(Scaled scaled, const Guess& guess) {
  constexpr int max_builds = 3;
  constexpr double far_smaller = 1 / (tuned::small_build_range * tuned::small_build_range);
  const Speculator speculator = [&]() -> std::optional<oracle::Build> {
    const std::optional<Scaled> next = guess ? guess() : std::nullopt;
    return next ? std::optional(small_build_of(*next)) : std::nullopt;
  };
  const bool is_memory = failure_.resource() == Resource::memory;
  // The pace falls as a kernel grows, so a small build that is slower than the input would be far slower at full size.
  const double enough_pace = small_likeness(failure_.footprint(), failure_.verdict()).pace;
  double smaller_load = 0;
  std::optional<Measured> best_in_full;
  for (int builds = 1; builds <= max_builds; ++builds) {
    const oracle::Verdict verdict = reduction_.runner.build(small_build_of(scaled), reduction_.stop, speculator);
    spent_ += verdict.cost.wall_time;
    if (verdict.outcome != oracle::Outcome::builds && !verdict.over_limit) break;
    const auto [alike, cost, bytes_a_second] = small_likeness(failure_.footprint(), verdict);
    const double load =
        std::max({cost.cpu_time / small_.cpu_time,
                  is_memory ? amount_of(Resource::memory, cost) / amount_of(Resource::memory, small_) : 0, 0.01});
    const double pace = is_memory ? std::min(1.0, bytes_a_second / enough_pace) : 1;

    // So steep a cost tells nothing about the right size, so the next try is a part of one copy.
    if (is_memory && failure_.is_shown_by(verdict)) {
      const auto part = near_scale(scaled, scaled.form, std::min(scale_of(scaled), 1.0) * far_smaller);
      if (builds == max_builds || !part || scale_of(*part) >= scale_of(scaled))
        return Measured{std::move(scaled), alike, 1, true};
      scaled = *part;
      continue;
    }

    // A kernel that is too small gets as far as later passes than the input did, and only its beginning is alike.
    if (full_size_ && verdict.over_limit) {
      const double whole = likeness(failure_.footprint(), verdict);
      if (!best_in_full || whole > best_in_full->quality) best_in_full = {scaled, whole, 1};
      if (whole >= tuned::wanted_likeness || alike < whole + tuned::noise) break;
    }

    const bool is_too_small = full_size_ || load < 1 / tuned::small_build_range;
    // Costs grow at least as the size, and mostly no faster than its square.
    const double larger = std::max(std::pow(load, -0.8), 2.0);
    // A build that was stopped before it had reached the input's passes is far too large.
    const double smaller = alike < tuned::noise ? far_smaller : 1 / tuned::small_build_range;
    const std::optional<Scaled> next =
        near_scale(scaled, scaled.form, scale_of(scaled) * (is_too_small ? larger : smaller));
    const bool can_shrink = verdict.over_limit && builds < max_builds && next && scale_of(*next) < scale_of(scaled);
    if (!is_too_small && !can_shrink) return Measured{std::move(scaled), alike * std::sqrt(pace), load};
    const bool has_folded = is_too_small && load < std::exchange(smaller_load, 1.5 * load);
    if (!next || has_folded || (builds > 1 && alike < tuned::noise)) break;
    scaled = *next;
  }
  return best_in_full;
}

std::string Gauge::text_of(const Scaled& scaled) const {
  constexpr std::size_t max_tokens_laid_out = 5000;
  const passes::Kernel kernel = repeat(scaled);
  if (scaled.kernel.tokens.size() > max_tokens_laid_out) return render(kernel).text;
  return reduction_.passes.ask(passes::LayOut{kernel, true}, reduction_.stop).value_or(render(kernel).text);
}

oracle::Verdict Gauge::build_in_full(const Scaled& scaled) {
  const oracle::Build build =
      failure_.build_of(text_of(scaled), reduction_.tester.options(), reduction_.tester.baseline().with_margin);
  if (build.source == last_in_full_.first) return last_in_full_.second;
  oracle::Verdict verdict = reduction_.runner.build(build, reduction_.stop);
  last_in_full_ = {build.source, verdict};
  spent_ += verdict.cost.wall_time;
  return verdict;
}

}  // namespace clshrink
