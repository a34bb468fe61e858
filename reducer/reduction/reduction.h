// What a strategy works with.
#pragma once

#include "reducer/reduction/best.h"
#include "reducer/reduction/tolerant_parser.h"

namespace clshrink {

struct Reduction {
  Best& best;
  FailureTester& tester;  // builds a kernel, and says whether it shows the failure
  Runner& runner;         // for any other build
  TolerantParser& parser;
  ParserClient& passes;
  Reporter& reporter;
  ResultFolder& folder;

  bool has_macros_expanded = true;
  bool is_quick = false;
  std::stop_token stop;   // at Ctrl-C, or at the end of the budget
  std::stop_token hurry;  // well before the end of the budget, for a strategy that needs time to finish
  bool was_hurried = false;

  Result& result() const { return folder.result(); }
};

}  // namespace clshrink
