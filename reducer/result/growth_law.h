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
    double in_hot_spot = 0;  // bytes or seconds
    bool failed = false;     // so its cost is a lower bound
  };
  std::string knob;       // a macro
  std::string one_copy;   // the setting for the unit alone
  std::vector<Row> rows;  // the smallest first; the last is the reduced kernel
};

// k, if the cost in the hot spot is proportional to size^k between the two largest sizes that build.
std::optional<double> exponent_of(const GrowthLaw& law);

// "Doubling the size takes 4.1 times the memory in the hot spot." Empty without an exponent.
std::string in_words(const GrowthLaw& law, Resource resource);

// A line for each size, with a bar for its cost, under a line of headings.
std::vector<std::string> table_of(const GrowthLaw& law, Resource resource);

}  // namespace clshrink
