// The places where a refactoring can be made, and which of them to try first.
#pragma once

#include "reducer/engine/blow_up/culprit/cost_profile.h"
#include "reducer/engine/problem/problem.h"

namespace clshrink {

struct FixSite {
  int suspicion = 0;
  const passes::Refactoring* refactoring = nullptr;
  const passes::Refactoring::Site* site = nullptr;
  auto operator<=>(const FixSite&) const = default;
};
using FixSites = std::vector<FixSite>;  // the most suspect last

// Suspicion comes from the profile of the cost, which may be null, the compiler's message, and what survived a
// reduction.
FixSites sites_of(const passes::Refactoring& refactoring, const Problem& problem, const Failure& failure,
                  const CostProfile* profile);

// Without those whose edits collide with the edits of a more suspect one.
FixSites compatible(const FixSites& sites);

passes::TextEdits edits_of(const FixSites& sites);

// "blur() at blur.cl:3, the loop at blur.cl:9"
std::string in_words(const FixSites& sites, const OriginalSource& source);

}  // namespace clshrink
