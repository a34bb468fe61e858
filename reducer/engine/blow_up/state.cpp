#include "reducer/engine/blow_up/state.h"

#include <algorithm>
#include <cmath>

#include "reducer/engine/blow_up/measure/tuning.h"

namespace clshrink {

bool DescentState::hides_steep_pass() const {
  return small.score < tuned::min_likeness && score > small.score + 2 * tuned::spare_likeness;
}

double DescentState::least_score() const {
  if (hides_steep_pass()) return small.score - tuned::spare_likeness;
  // What a larger build adds to the likeness may go with any cut.
  return std::max(small.score + std::min(tuned::wanted_likeness - score, -tuned::noise),
                  std::min(small.score, tuned::min_likeness) - tuned::noise);
}

FullSize DescentState::guess_for(const Measured& cut) const {
  // The user's own count is a leap, which only a likeness that has not shown yet is worth.
  if (instructions == 0 || (is_score_inherited && cut.score >= tuned::likeness_to_save)) return {};
  return {instructions * Meter::instructions_for(cut, small.effort) / small.scaled.instructions(), largest,
          needs_programs};
}

double DescentState::promise() const {
  const double halvings = std::log2(static_cast<double>(std::max(small.tokens(), tuned::short_kernel))) +
                          std::log2(std::max(small.effort / tuned::small_build, 1.0)) +
                          (small.scaled.has_knob() ? 0 : 1);
  // Any cut may lose what only the user's own count shows, so that leaves nothing to spare.
  const bool is_only_inherited = is_score_inherited && small.score < tuned::wanted_likeness;
  const double likeness = is_only_inherited ? std::min(score, tuned::wanted_likeness) : score;
  return std::min(likeness, tuned::wanted_likeness + tuned::spare_likeness) - tuned::worth_of_halving * halvings;
}

DescentState DescentState::hoped_at(Seconds effort) const {
  DescentState hoped = *this;
  if (score < tuned::wanted_likeness && effort > std::sqrt(tuned::range) * largest)
    hoped.score = std::min(score + gain_of_doubling * std::log2(effort / largest), tuned::wanted_likeness);
  return hoped;
}

void DescentState::learn_from(Measured larger) {
  if (larger.score < score + tuned::noise) return;
  gain_of_doubling = (larger.score - score) / std::max(std::log2(larger.effort / largest), 1.0);
  score = larger.score;
  largest = larger.effort;
  if (larger.can_be_saved) instructions = larger.scaled.instructions();
  enlarged = std::move(larger);
}

}  // namespace clshrink
