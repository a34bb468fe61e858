// Finds the most prepared form of the input that still fails.
#pragma once

#include <memory>

#include "reducer/failure/tester.h"
#include "reducer/reduction/tolerant_parser.h"
#include "reducer/result/result.h"
#include "reducer/search/speculation.h"

namespace clshrink {

struct Prepared {
  passes::Kernel kernel;
  oracle::Verdict verdict;  // of the kernel, in a new process
  passes::Preparation preparation = passes::Preparation::expanded;
  Extent before;
  std::unique_ptr<GuardedSyntax> syntax;
  std::unique_ptr<Lookahead> search;  // from the kernel; spare jobs have begun on it
};

// Throws NoFailure if no form fails, and BadInput if the input is past a limit.
Prepared prepare(const Input& input, Trials& trials, PassesProcess& passes, const GuardedSyntax::Warn& warn,
                 const std::stop_token& stop);

Search new_search(passes::Kernel kernel, GuardedSyntax& syntax, const Failure& failure);
Guess guess_from(Lookahead& search, const Trials& trials);

}  // namespace clshrink
