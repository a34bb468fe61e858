// What a fix has to achieve, as the builds of the original kernel show it.
#pragma once

#include "reducer/commands/fix/find_fixes.h"

namespace clshrink {

struct Goal {
  oracle::Verdict original;
  bool original_fails = false;
  Limits limits;                               // that a fix must build within
  Rate rate;                                   // a flaky failure has to stay away for several builds
  std::shared_ptr<const CostProfile> profile;  // if the failure comes from the cost

  // Of the original's cost. Any fix for another failure leaves nothing.
  double share_left(const Cost& cost) const { return profile ? profile->share_left(cost) : 0; }
};

// A blow-up's original is watched for no longer than `patience`.
Goal learn_goal(const FixSearch& search, Seconds patience);

}  // namespace clshrink
