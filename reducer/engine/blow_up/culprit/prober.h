// Builds the input with parts of its code switched off, and stops each build once it is seen to be slow.
#pragma once

#include <deque>
#include <map>

#include "reducer/engine/blow_up/culprit/cost_profile.h"
#include "reducer/engine/blow_up/culprit/switches.h"
#include "reducer/engine/problem/problem.h"

namespace clshrink {

// What a probe changes.
struct Experiment {
  Indices switches;  // those that stay on
  Indices cures;
  auto operator<=>(const Experiment&) const = default;
};

class Prober {
 public:
  // Adds each probe to `profile`.
  Prober(const Problem& problem, const KernelSwitches& switches, Runner& runner, CostProfile& profile,
         std::stop_token stop)
      : problem_(problem), switches_(switches), runner_(runner), profile_(profile), stop_(std::move(stop)) {}

  // Idle slots build these next, in the place of what was planned before.
  void plan(const std::vector<std::pair<Experiment, Limits>>& experiments) {
    planned_ = {experiments.begin(), experiments.end()};
  }
  Speculator guesses();

  Probe measure(const Experiment& experiment, const Limits& limits);

 private:
  oracle::Build build_of(const Experiment& experiment, const Limits& limits) const;

  const Problem& problem_;
  const KernelSwitches& switches_;
  Runner& runner_;
  CostProfile& profile_;
  std::stop_token stop_;
  std::deque<std::pair<Experiment, Limits>> planned_;
  std::map<Experiment, Limits> guessed_;
  std::map<Experiment, Probe> known_;
};

}  // namespace clshrink
