// Repeats a unit until it shows the user's failure, and measures the growth on the way.
#pragma once

#include <optional>

#include "reducer/blow_up/blow_up.h"
#include "reducer/result/growth_law.h"

namespace clshrink {

struct Regrown {
  Scaled scaled;
  oracle::Verdict verdict;
  GrowthLaw law;
  bool is_cured = true;
};

// Tries the smallest unit first, and steps back to larger ones. Nothing if none shows the failure.
std::optional<Regrown> grow_back(const std::vector<Scaled>& units, const BlowUp& blow_up);

}  // namespace clshrink
