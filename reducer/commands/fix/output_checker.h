// Runs a fixed kernel beside the original: unoptimised on Oclgrind, and then optimised on PoCL's CPU device.
// Where Oclgrind is missing, PoCL does both.
#pragma once

#include "oracle/oclgrind.h"
#include "reducer/commands/fix/fixes.h"
#include "reducer/commands/fix/made_up_launch.h"
#include "reducer/commands/fix/sites.h"

namespace clshrink {

class OutputChecker {
 public:
  OutputChecker(const Problem& problem, ParserClient& passes, std::stop_token stop);

  // With the kernel functions that reach one of the sites.
  OutputCheck check(const passes::TextEdits& edits, const FixSites& sites);

 private:
  // What the original does.
  struct Reference {
    oracle::LaunchData launch;
    oracle::Simulation run;
    std::string data;      // where it came from
    std::string obstacle;  // why there is no run
    std::optional<oracle::Run> optimised;
    bool is_users_launch = false;
  };

  struct Change {
    passes::TextEdits edits, bypass;
  };

  OutputCheck check_kernel(const passes::KernelFunction& kernel, const Change& change);
  const Reference& reference_for(const passes::KernelFunction& kernel, Data data);
  oracle::Simulation run_unoptimised(const passes::TextEdits& edits, const oracle::LaunchData& launch,
                                     Seconds deadline);
  bool can_change_output(const Change& change, const Reference& reference);
  Reference run_original(oracle::LaunchData launch, std::string data);
  oracle::Build build_of(const passes::TextEdits& edits) const;
  std::optional<oracle::Run> run_optimised(const passes::TextEdits& edits, const Reference& reference);
  std::size_t edits_that_ran(const passes::TextEdits& edits, const Reference& reference) const;
  // Its detail is about this kernel alone.
  OutputCheck compare(const Change& change, const Reference& reference);

  const Problem& problem_;
  std::stop_token stop_;
  std::vector<passes::KernelFunction> kernels_;
  std::optional<oracle::Oclgrind> oclgrind_;
  Runner pocl_;
  std::map<std::pair<std::string, Data>, Reference> references_;
};

}  // namespace clshrink
