// The calls and loops that lead to a culprit, as the user's source has them.
#pragma once

#include <string>
#include <vector>

#include "reducer/engine/blow_up/culprit/cost_profile.h"
#include "reducer/engine/problem/original_source.h"

namespace clshrink {

// Its numbers are estimates.
struct PathStep {
  std::size_t place = 0;
  passes::CodeMap::Kind kind = passes::CodeMap::Kind::function;
  std::string function;  // with its template arguments; for a loop, the function that holds it
  OriginalSource::Line line;
  double count = 1;   // for each copy of the step before: calls, or unrolled trips. Of the first step, its instances
  double copies = 1;  // by this path
  double share = 0;   // of the source's code, by this path
};

PathStep step_for(const CodeTree::Node& node, double copies_around, const CodeTree& code, const OriginalSource& source);

// From a kernel function or a variable inwards, in at most ten steps.
std::vector<PathStep> path_to(const Culprit& culprit, const CostProfile& profile, const OriginalSource& source);

// "attend" for "attend<float, 32>"
std::string without_template_arguments(const std::string& name);

}  // namespace clshrink
