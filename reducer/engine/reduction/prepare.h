// Finds the most prepared form of the input that still fails.
#pragma once

#include <memory>

#include "reducer/engine/failure/tester.h"
#include "reducer/engine/reduction/tolerant_parser.h"
#include "reducer/engine/result/result.h"

namespace clshrink {

struct Prepared {
  passes::Kernel kernel;
  // What has failed in a new process. That is `kernel`, unless a build is too slow to spend on a kernel with nothing
  // cut: it is then the input as given.
  passes::Kernel confirmed;
  oracle::Verdict verdict;
  bool is_input_as_given = false;
  passes::Preparation preparation = passes::Preparation::expanded;
  Extent before;
  std::map<passes::Index, std::string> macros;  // that the input defines, by their Token::constant
  std::unique_ptr<TolerantParser> tolerant_parser;
};

// Throws NoFailure if no form fails, and BadInput if the input is past a limit.
Prepared prepare(const Input& input, const oracle::Target& target, FailureTester& tester, ParserClient& passes,
                 const TolerantParser::Warn& warn, const std::stop_token& stop);

}  // namespace clshrink
