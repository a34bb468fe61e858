// Finds the code without which a slow or large build is cheap. An estimate orders the guesses, and builds give the
// proof. docs/profile.md has the method.
#pragma once

#include <functional>

#include "reducer/engine/blow_up/culprit/cost_profile.h"
#include "reducer/engine/blow_up/measure/runaway.h"
#include "reducer/engine/problem/problem.h"

namespace clshrink {

// How long the input's build is watched, where the user has set no limit.
Limits limits_for_first_look(const Limits& defaults, std::optional<Seconds> budget = {});

struct CulpritSearch {
  Limits watch;  // for the input's build
  SlowBar slow_bar = SlowBar::users_word;
  std::optional<oracle::Verdict> input;  // if it has been built already
  std::function<void(const std::string&)> on_step = [](const std::string& /*step*/) {};
};

// If the input's build is cheap, or fails in another way, there are no culprits. A stop gives what has been found so
// far, or throws Interrupted if the input is not yet known to be costly.
CostProfile find_culprits(const Problem& problem, const CulpritSearch& search, Runner& runner, ParserClient& passes,
                          const std::stop_token& stop);

}  // namespace clshrink
