// A kernel at the size at which it would be cut, and what is known of it at larger sizes.
#pragma once

#include "reducer/engine/blow_up/growth.h"

namespace clshrink {

struct DescentState {
  Measured small;
  // At the largest size so far.
  double score = small.score;
  Seconds largest = small.effort;
  double instructions = 0;           // of one program that has shown the failure; 0 if none has
  double gain_of_doubling = 0;       // the likeness that a build of twice the time should add
  bool needs_programs = false;       // a higher count has not helped
  bool is_score_inherited = false;   // from the same kernel at the user's own count
  std::optional<Measured> enlarged;  // the largest build, if only that has made it alike

  // Its small build tells little of the input's.
  bool hides_steep_pass() const;
  // What a cut of it needs at the small size.
  double least_score() const;
  // For a cut of it that is to reach the limit.
  FullSize guess_for(const Measured& cut) const;
  // The one score by which states are compared: more for likeness, and less for tokens and for slow builds.
  double promise() const;
  // As it might prove to be, in a build of that effort.
  DescentState hoped_at(Seconds effort) const;
  void learn_from(Measured larger);
};

}  // namespace clshrink
