#include "reducer/engine/blow_up/saved_kernel.h"

#include "reducer/engine/blow_up/measure/tuning.h"

namespace clshrink {

bool SavedKernel::offer(const Measured& measured) {
  if (!measured.can_be_saved) return false;
  const passes::Kernel kernel = with_knob(measured.scaled);
  const std::size_t tokens = size_of(kernel).tokens;
  if (tokens >= tokens_) return true;
  saved_ = measured;
  tokens_ = tokens;
  reduction_.tester.suspend_cure();
  reduction_.best.save(kernel, measured.text, measured.verdict,
                       measured.scaled.has_knob() ? std::optional(law()) : std::nullopt);
  reduction_.result().history.emplace_back(reduction_.runner.builds(), tokens);
  return true;
}

void SavedKernel::finish(const BuildTime& build_time) {
  if (saved_->scaled.has_knob()) {
    measure_growth();
    if (make_plainer(build_time)) save_law(smaller_builds(*saved_, meter_));
  }
  reduction_.tester.check_cure(saved_->text, reduction_.stop);
}

GrowthLaw SavedKernel::law(std::span<const Measured> smaller) const {
  return law_of(*saved_, smaller, reduction_.tester.baseline().empty_cost, meter_.resource());
}

void SavedKernel::save_law(std::span<const Measured> smaller) {
  reduction_.best.save(with_knob(saved_->scaled), saved_->text, saved_->verdict, law(smaller));
  reduction_.result().cost = saved_->verdict.cost;
}

// Even by one that has more tokens.
void SavedKernel::replace_by(const Measured& measured) {
  tokens_ = SIZE_MAX;
  reduction_.folder.distrust();
  offer(measured);
}

// The least size that still fails also leaves more sizes that finish.
void SavedKernel::measure_growth() {
  reduction_.reporter.show("measuring the growth");
  std::vector<Measured> smaller = smaller_builds(*saved_, meter_);
  while (!smaller.empty() && smaller.front().can_be_saved &&
         (meter_.resource() != Resource::time || !smaller.front().has_ended ||
          smaller.front().effort > tuned::chosen_limit.cpu_time)) {
    replace_by(smaller.front());
    smaller = smaller_builds(*saved_, meter_, smaller);
  }
  save_law(smaller);
}

// A loop reads better than macros, but it may not be unrolled.
bool SavedKernel::make_plainer(const BuildTime& build_time) {
  if (saved_->scaled.form != Form::macros) return false;
  const auto take_if_failing = [&](const Scaled& plainer) {
    if (reduction_.deadline - std::chrono::steady_clock::now() < 3 * build_time()) return false;
    reduction_.reporter.show("trying a plainer way to repeat the code");
    const Measured built =
        meter_.build(plainer, std::min(tuned::range * saved_->verdict.cost.cpu_time, meter_.full_patience()));
    if (built.can_be_saved) replace_by(built);
    return built.can_be_saved;
  };
  const Scaled unforced = meter_.weighed(without_forced_inlining(saved_->scaled));
  const bool is_unforced = unforced.kernel.tokens.size() < saved_->tokens() && take_if_failing(unforced);
  Scaled loop = saved_->scaled;
  loop.form = Form::number;
  loop.trips = 1;
  return (loop.programs == 1 && take_if_failing(loop)) || is_unforced;
}

}  // namespace clshrink
