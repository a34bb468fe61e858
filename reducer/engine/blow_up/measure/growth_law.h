// What a blow-up's reduced kernel costs at several settings of its knob.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/base/units.h"

namespace clshrink {

struct GrowthLaw {
  struct Row {
    long copies = 0;
    std::string setting;  // of the knob
    Cost cost;
    bool failed = false;  // the build was stopped, so its cost is a lower bound
    double code = 0;      // an estimate, where the code is not in proportion to `copies`
  };

  std::string knob;       // a macro
  std::string one_copy;   // the smallest setting
  std::vector<Row> rows;  // the smallest first
  bool is_of_memory = false;
  Cost empty_cost;
  bool repeats_program = false;  // all functions are copied, and not the body of one

  Resource resource() const { return is_of_memory ? Resource::memory : Resource::time; }
  double excess_of(const Row& row) const { return amount_of(resource(), row.cost) - amount_of(resource(), empty_cost); }
};

// The cost beyond an empty kernel's is proportional to size^value.
struct Exponent {
  double value = 0, error = 0;

  bool is_runaway() const { return value - error > 1.1; }
  bool is_sheer_size() const { return !is_runaway() && value + error < 1.3; }
};

// Fitted to the builds that ended, and stand above the noise. Nothing if those leave the exponent too uncertain.
std::optional<Exponent> exponent_of(const GrowthLaw& law);
// The same for the time of a law of memory, if that runs away and the memory does not.
std::optional<Exponent> runaway_time_in(const GrowthLaw& law);

// The exponent, and whether that means a runaway pass or sheer size. Empty without an exponent.
std::string in_words(const GrowthLaw& law);

// A line for each size, with a bar for its cost, under a line of headings.
std::vector<std::string> table_of(const GrowthLaw& law);

}  // namespace clshrink
