#include "reducer/engine/blow_up/start_chooser.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "reducer/engine/blow_up/measure/tuning.h"
#include "reducer/engine/blow_up/starts.h"

namespace clshrink {
namespace {

std::uint64_t key_of(const Scaled& start) { return fingerprint(start.kernel) + start.constant; }

}  // namespace

void StartChooser::look_in(const DescentState& kernel, bool has_stalled) {
  from_ = kernel;
  is_dead_end_ = has_stalled && kernel.small.tokens() > tuned::short_kernel;
  const Measured& small = from_.small;
  // The estimate is rough, and too small a build is the cheaper mistake.
  const double instructions = Meter::instructions_for(small, tuned::small_build) / std::sqrt(tuned::range);
  unmeasured_ = starts_in(small.scaled, instructions, meter_, reduction_);
  std::erase_if(unmeasured_, [&](const Scaled& start) {
    const bool gains =
        small.effort > tuned::range * tuned::small_build || !small.scaled.has_knob() ||
        tuned::headroom * static_cast<double>(start.kernel.tokens.size()) < static_cast<double>(small.tokens());
    return !gains || tried_.contains(key_of(start));
  });
}

// One for each slot.
void StartChooser::measure_more() {
  const auto end = unmeasured_.begin() + std::min<std::ptrdiff_t>(reduction_.runner.jobs(), std::ssize(unmeasured_));
  const std::vector<Scaled> starts(unmeasured_.begin(), end);
  unmeasured_.erase(unmeasured_.begin(), end);
  for (const Scaled& start : starts) tried_.insert(key_of(start));
  const auto is_worth_retrying = [](const Measured& start) {
    return start.score == 0 || start.score > tuned::min_likeness - 2 * tuned::spare_likeness;
  };
  const Meter::Aim aim{tuned::small_build, tuned::range * tuned::small_build, 2, is_worth_retrying};
  for (Measured& start : meter_.measure(starts, aim)) {
    tell_of_rejection(start);
    learn_size_from(start);
    DescentState& state = measured_.emplace_back(DescentState{std::move(start)});
    if (meter_.resource() != Resource::time || state.score == 0) continue;
    // With the user's own count, it is the kernel that we came from.
    const bool is_miniature = state.small.scaled.form == Form::number &&
                              state.small.tokens() + tuned::short_kernel / 10 > from_.small.tokens();
    if (is_miniature && state.score < from_.score) {
      state = {state.small, from_.score, from_.small.effort, from_.instructions};
      state.is_score_inherited = true;
    } else if (state.small.likeness_when_larger > std::max(state.score, tuned::wanted_likeness)) {
      state.score = state.small.likeness_when_larger;
      state.largest = aim.patience;
    } else {
      state.gain_of_doubling = tuned::usual_gain_of_doubling;
    }
  }
}

// The estimate errs in the same way for most chains of one kernel, and too large a build is wasted.
void StartChooser::learn_size_from(const Measured& start) {
  if (start.scaled.form != Form::macros || !start.has_ended) return;
  const double instructions = Meter::instructions_for(start, tuned::small_build);
  for (Scaled& other : unmeasured_)
    if (other.form == Form::macros && other.instructions() > instructions * tuned::headroom)
      other = meter_.resized(std::move(other), instructions);
}

// It must not look as if repeating did not help.
void StartChooser::tell_of_rejection(const Measured& start) {
  if (start.verdict.outcome != oracle::Outcome::source_error || std::exchange(has_told_of_rejection_, true)) return;
  reduction_.reporter.note(
      "Warning: the compiler rejects a kernel that clshrink has written, so the result may be larger than it need "
      "be. That is a fault of clshrink's: " +
      start.verdict.message);
}

// A start may take nearly as long as the kernel that it replaces, if only that makes it alike.
Seconds StartChooser::longest_effort() const {
  const Seconds left = reduction_.deadline - std::chrono::steady_clock::now();
  return std::max(Seconds(meter_.excess_of_limit()), std::min(from_.largest / tuned::headroom, left / tuned::range));
}

bool StartChooser::is_worth_enlarging(const DescentState& start) const {
  const DescentState hoped = start.hoped_at(longest_effort());
  return start.instructions == 0 && hoped.score > start.score && hoped.score >= tuned::likeness_to_save &&
         hoped.promise() > from_.promise();
}

// Steep passes hide in small builds. Idle slots enlarge the next best starts.
void StartChooser::enlarge_best() {
  const DescentState& best = measured_.back();
  const double needed = std::exp2((tuned::wanted_likeness - best.score) / best.gain_of_doubling);
  const Seconds effort =
      std::min(best.largest * std::clamp(needed, tuned::range, tuned::range * tuned::range), longest_effort());
  std::vector<DescentState*> states;
  std::vector<Scaled> larger;
  for (DescentState& state : std::views::reverse(measured_)) {
    if (states.size() == reduction_.runner.jobs()) break;
    if (!is_worth_enlarging(state) || state.largest * std::sqrt(tuned::range) > effort) continue;
    const Measured& from = state.enlarged ? *state.enlarged : state.small;
    Scaled scaled = meter_.resized(from.scaled, Meter::instructions_for(from, effort));
    state.gain_of_doubling = 0;
    if (scaled.count > from.scaled.count) states.push_back(&state), larger.push_back(std::move(scaled));
  }
  std::vector<Measured> built =
      meter_.measure(larger, {effort, std::min(effort * tuned::range, meter_.full_patience()), 0});
  for (std::size_t at = 0; at < built.size(); ++at) states[at]->learn_from(std::move(built[at]));
  // Where size has not helped the best starts, it is less likely to help the others.
  if (!states.empty() && std::ranges::none_of(states, &DescentState::gain_of_doubling))
    for (DescentState& state : measured_) state.gain_of_doubling /= 2;
}

std::optional<DescentState> StartChooser::next(const std::function<bool()>& is_short_of_time) {
  const auto is_enough = [](const DescentState& start) {
    return start.small.score > tuned::wanted_likeness + tuned::spare_likeness;
  };
  // A steep pass has a far larger share of the memory at full size, which it takes a slow build to see.
  const double least_score = meter_.resource() == Resource::time
                                 ? tuned::likeness_to_save
                                 : tuned::min_likeness - (is_dead_end_ ? 2 : 1) * tuned::spare_likeness;
  while (!(measured_.empty() && unmeasured_.empty()) && !is_short_of_time()) {
    std::ranges::stable_sort(measured_, {}, &DescentState::promise);
    if (!unmeasured_.empty() && std::ranges::none_of(measured_, is_enough)) {
      measure_more();
    } else if (is_worth_enlarging(measured_.back())) {
      enlarge_best();
    } else {
      DescentState best = std::move(measured_.back());
      measured_.pop_back();
      const bool is_way_out = is_dead_end_ && tuned::is_gain(from_.small.tokens(), best.small.tokens());
      if (best.score >= least_score && (is_way_out || best.promise() > from_.promise())) return best;
    }
  }
  return std::nullopt;
}

}  // namespace clshrink
