// What the steps of a blow-up's reduction share. docs/blow-ups.md describes the method.
#pragma once

#include <functional>

#include "passes/protocol/requests.h"
#include "reducer/failure/baseline.h"
#include "reducer/search/search.h"

namespace clshrink {

// A kernel, and how often its unit is repeated.
struct Scaled {
  passes::Kernel kernel;
  passes::Unit unit;
  long copies = 1;
  enum class Form : std::uint8_t { macros, macros_of_loops, loop } form = Form::macros;
  std::vector<long> other_sizes;  // that get a macro too
};

// One build of a scaled kernel.
struct Measurement {
  long copies = 0;
  oracle::Verdict verdict;
  HotCost hot;
  Seconds own_time{};  // without the compiler's start-up, as is `hot.time`
};

// Unless it is final, the time limit does not count the compiler's start-up, and there is more memory.
struct ScaledBuild {
  Scaled scaled;
  Limits limits;
  bool is_final = false;
};

// As a Speculator.
using ScaledGuess = std::function<std::optional<ScaledBuild>()>;

struct BlowUp {
  const Baseline& baseline;
  std::function<Measurement(const ScaledBuild&, const ScaledGuess&)> build;  // profiled
  std::function<unsigned()> jobs;
  std::function<passes::Unit(const passes::Kernel&)> find_unit;
  // Not by cost: repetition makes up for the bulk that a cut removes.
  std::function<Search(passes::Kernel)> new_search;
  std::function<void(const Scaled&)> on_success;
  // Whether the options that cure the input cure this too.
  std::function<bool(const Scaled&)> is_cured;
  std::function<bool()> is_short_of_time;

  Resource resource() const { return baseline.failure->resource(); }
  HotCost original() const { return cost_in(baseline.failure->hot_spot(), baseline.failure->verdict().profile); }
};

}  // namespace clshrink
