// Counter-based delta debugging (Zhang et al., ICSE 2025) on the same changes and with the same parse filter: each pass
// in turn is tried in chunks that shrink from round to round, until no single change gains.
#pragma once

#include <cmath>
#include <set>

#include "test/simulator/simulation.h"

namespace clshrink::test {

class CounterBasedSearch {
 public:
  CounterBasedSearch(const passes::Kernel& kernel, Fails fails, const passes::Dialect& dialect)
      : fails_(std::move(fails)), base_(analyser_for(dialect)(kernel, passes::Granularity::expressions)) {}

  Simulation run() {
    for (passes::Size before; std::exchange(before, size_of(base_.kernel)) != size_of(base_.kernel);) {
      for (const std::string& pass : list_passes(passes::ListPasses{})) reduce_with(pass);
    }
    run_.best = base_.kernel;
    run_.rounds = static_cast<int>(run_.built.size());
    return run_;
  }

 private:
  std::vector<Step> steps_of(const std::string& pass) const {
    std::vector<Step> steps;
    for (const passes::Change& change : base_.analysis.changes) {
      if (change.pass == pass) steps.push_back({&change});
    }
    return steps;
  }

  // The chance that a change is needed starts at 0.1 and grows by 1 / (1 - 1/e); a chunk has about 1 / that many.
  void reduce_with(const std::string& pass) {
    for (double chance = 0.1; chance < 1; chance *= 1.582) {
      const auto chunk = static_cast<std::size_t>(std::max(1.0, std::round(-1 / std::log(1 - chance))));
      std::vector<Step> steps = steps_of(pass);
      for (std::size_t at = 0; at < steps.size();) {
        if (try_steps(std::span(steps).subspan(at, std::min(chunk, steps.size() - at)))) {
          steps = steps_of(pass);
        } else {
          at += chunk;
        }
      }
      if (chunk == 1) return;
    }
  }

  bool try_steps(std::span<const Step> steps) {
    const Candidate candidate = base_.apply(steps);
    if (size_of(candidate.kernel) >= size_of(base_.kernel) || !tried_.insert(fingerprint(candidate.kernel)).second ||
        !base_.validator(candidate))
      return false;
    run_.built.push_back(spaced(candidate.kernel));
    if (!fails_(candidate.kernel)) return false;
    base_ = base_.next(candidate.kernel, passes::Granularity::expressions);
    return true;
  }

  Fails fails_;
  Analysed base_;
  std::set<std::uint64_t> tried_;
  Simulation run_;
};

}  // namespace clshrink::test
