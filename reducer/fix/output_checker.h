// Runs a fixed kernel beside the original: unoptimised on Oclgrind, and then optimised on PoCL's CPU device.
#pragma once

#include <mutex>

#include "oracle/oclgrind.h"
#include "reducer/fix/fixes.h"
#include "reducer/fix/problem.h"

namespace clshrink {

class OutputChecker {
 public:
  OutputChecker(const Problem& problem, ParserClient& passes, std::stop_token stop);

  // With the kernel functions that reach one of the changed functions. Any thread may call it.
  OutputCheck check(const passes::TextEdits& edits, const std::set<std::string>& changed_functions);

 private:
  // What the original does.
  struct Reference {
    oracle::LaunchData launch;
    oracle::Simulation run;
    std::string data;      // where it came from
    std::string obstacle;  // why there is no run
    std::optional<oracle::Run> optimised;
  };

  OutputCheck check_kernels(const passes::TextEdits& edits, const std::set<std::string>& changed_functions);
  const Reference& reference_for(const passes::KernelFunction& kernel);
  Reference run_original(oracle::LaunchData launch, std::string data);
  oracle::Build build_of(const passes::TextEdits& edits) const;
  std::optional<oracle::Run> run_optimised(const passes::TextEdits& edits, const Reference& reference);
  std::size_t edits_that_ran(const passes::TextEdits& edits, const Reference& reference) const;
  // Its detail is about this kernel alone.
  OutputCheck compare(const passes::TextEdits& edits, const Reference& reference);

  const Problem& problem_;
  std::stop_token stop_;
  std::vector<passes::KernelFunction> kernels_;
  std::mutex mutex_;
  std::optional<oracle::Oclgrind> oclgrind_;
  oracle::Oracle pocl_;
  std::map<std::string, Reference> references_;
};

}  // namespace clshrink
