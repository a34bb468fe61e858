// Finds the most prepared form of the input that still fails.
#pragma once

#include <memory>

#include "reducer/failure/tester.h"
#include "reducer/reduction/tolerant_parser.h"
#include "reducer/result/result.h"

namespace clshrink {

struct Prepared {
  passes::Kernel kernel;
  oracle::Verdict verdict;  // of the kernel, in a new process
  passes::Preparation preparation = passes::Preparation::expanded;
  Extent before;
  std::unique_ptr<TolerantParser> tolerant_parser;
};

// Throws NoFailure if no form fails, and BadInput if the input is past a limit.
Prepared prepare(const Input& input, const oracle::Target& target, FailureTester& tester, ParserClient& passes,
                 const TolerantParser::Warn& warn, const std::stop_token& stop);

}  // namespace clshrink
