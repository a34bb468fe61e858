// Where the cost of one slow or large build comes from.
#pragma once

#include <optional>
#include <vector>

#include "oracle/verdict.h"
#include "reducer/engine/blow_up/culprit/code_tree.h"

namespace clshrink {

// A build of the input with a part of its code switched off.
struct Probe {
  Indices kernels;  // the parts that keep their bodies
  Indices cures;    // the places that are cured
  Cost cost;
  bool was_stopped = false;   // so it would have cost more
  bool was_rejected = false;  // it does not compile, and tells nothing
};

// Without probes, it is only an estimate.
struct Culprit {
  Indices roots;                       // the kernel functions or variables that it lies in
  bool is_sum = false;                 // their costs add up, and none was found to be slow by itself
  std::optional<Probe> without_roots;  // if that build is no longer slow
  std::optional<Probe> alone;          // of a sum, its largest kernel function
  std::optional<Probe> cured;

  // The place whose cure is enough by itself.
  std::optional<std::size_t> place() const {
    return cured && cured->cures.size() == 1 ? std::optional(cured->cures.front()) : std::nullopt;
  }
};

struct CostProfile {
  CodeTree code;
  std::map<std::size_t, std::size_t> telling_parts;  // for each kernel function, the function that names it best
  oracle::Verdict input;
  Cost empty;
  bool is_costly = false;
  std::optional<Probe> floor;  // with every kernel function emptied
  std::vector<Probe> probes;
  std::vector<Culprit> culprits;  // the worst first
  bool is_complete = false;

  bool was_input_stopped() const { return input.outcome != oracle::Outcome::builds; }

  // What no change to a kernel function can remove: the floor's cost if that is low, and else an empty kernel's.
  Cost base() const;
  bool is_outside_kernels() const;

  // Time, memory or both: what the input's build takes too much of, the worse first.
  std::vector<Resource> scarce() const;

  // The share of the input's cost above the base that a build keeps, of the scarce resource that it keeps most of.
  double share_left(const Cost& cost) const;
  double share_left(const Probe& probe) const {
    return probe.was_stopped || probe.was_rejected ? 1 : share_left(probe.cost);
  }

  // `most`, lowered to where a build has that share of each scarce resource, and of `also`.
  Limits limits_at(double share, Limits most, std::optional<Resource> also = {}) const;
};

}  // namespace clshrink
