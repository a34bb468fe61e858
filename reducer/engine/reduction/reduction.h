// What a strategy works with.
#pragma once

#include "reducer/engine/reduction/best.h"
#include "reducer/engine/reduction/prepare.h"

namespace clshrink {

struct Reduction {
  Best& best;
  FailureTester& tester;  // builds a kernel, and says whether it shows the failure
  Runner& runner;         // for any other build
  TolerantParser& parser;
  ParserClient& passes;
  Reporter& reporter;
  ResultFolder& folder;

  const Prepared& prepared;

  bool is_quick = false;
  std::stop_token stop;                            // at Ctrl-C, or at the end of the budget
  std::chrono::steady_clock::time_point deadline;  // the end of the budget, for a strategy that needs time to finish
  bool was_hurried = false;                        // a strategy has ended early to keep the deadline

  Result& result() const { return folder.result(); }
};

}  // namespace clshrink
