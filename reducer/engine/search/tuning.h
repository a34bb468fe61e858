// The tuned numbers of the search's model and of its choice of groups. A few fixed thresholds stand beside their code,
// in search.cpp, groups.cpp and hints.cpp. docs/search.md has the formulas, and docs/benchmarks.md the
// measurements.
// None of them decides how small a finished result is, since the sweep uses none.
#pragma once

#include <array>

#include "passes/edit/change.h"

namespace clshrink {

struct Tuning {
  // The share of needed tokens that a change of each risk destroys.
  // Higher: gentle changes are tried in smaller groups. Lower: a miss is blamed on the harsh changes in a group.
  std::array<double, passes::risk_count> break_probability{0.01, 0.08, 0.35, 0.8, 1};

  // How many times as likely to be needed as another token is a function or keyword that is used once.
  // Higher: rare calls are spared for longer. Lower: more builds to find a guilty built-in.
  double call_weight = 9;
  // The same for punctuation, and for what stands outside a body. Higher: declarations go later.
  double filler_weight = 0.4;

  // For a failure of cost, the weight of the estimated work beside these. Higher: code with little work goes sooner.
  double work_weight = 3;

  // Needed tokens beyond those that misses point to. Higher: the first cuts are smaller and safer.
  double first_unknown_needs = 1.5;
  // How fast that number follows the surprises. Higher: it swings. Lower: a failure with many needs costs more misses.
  double learning_rate = 0.35;
  // Needs that lie in no function with another. Higher: fewer functions go at once.
  double far_needs = 0.25;

  // The probability that a miss has lost a needed token. Higher: a change is tried again less often. Lower: noise
  // misleads less.
  double trust_in_a_miss = 0.97;
  // The probability that the failure needs a function that the compiler's message hints at.
  double trust_in_a_hint = 0.8;
  // How strongly one need that explains several misses is preferred to one for each. At 1, a suspect is found guilty
  // too early; at 0, overlapping misses teach little.
  double shared_cause = 0.6;
  // A group whose parse shows less than this share of the chance that was foreseen is taken apart before it is built.
  // Higher: more parses. Lower: more builds of candidates whose suspect an optimiser drops.
  double min_foreseen = 0.75;

  // score = chance^risk_aversion * gain / changes^size_penalty
  // Higher: smaller, safer groups. Lower: long shots, whose misses teach little.
  double risk_aversion = 1.4;
  // Higher: coarse cuts first, even small ones. Lower: groups of many small changes, whose misses are hard to read.
  double size_penalty = 0.25;
  // A cut gains no more for leaving fewer tokens than this. Lower: builds go to cuts of nearly everything.
  double smallest_result = 20;
  // What must be left of a group's chance when a change of another pass comes along. Higher: fewer come along.
  double rider_survival = 0.95;
  // A round ends at a candidate that gains less than this share of its best one. Higher: more slots stay idle.
  double min_share_of_round = 0.04;
  // Expected tokens, below which a group is left to the sweep. Higher: --quick is quicker, and leaves more.
  double min_gain = 0.15;

  unsigned seed = 0;
};

}  // namespace clshrink
