// Connects the steps of reducer/blow_up/ to the compiler and the parser.
#pragma once

#include "reducer/blow_up/regrowth.h"
#include "reducer/failure/tester.h"
#include "reducer/reduction/tolerant_parser.h"

namespace clshrink {

class BlowUpReducer {
 public:
  // Is told the tokens of the best unit so far, and what is being done.
  using Report = std::function<void(std::size_t tokens, const std::string& activity)>;

  BlowUpReducer(const FailureTester& tester, Runner& runner, ParserClient& passes, TolerantParser& parser,
                Report report, std::stop_token stop);

  // Nothing if no repeated part of the kernel shows the failure. Once short of time, it takes the best unit so far.
  std::optional<Regrown> run(const passes::Kernel& kernel, std::function<bool()> is_short_of_time);

  // The smallest kernel that has crossed the user's limit without being repeated, if any has.
  const std::optional<passes::Kernel>& smallest_single_copy() const { return smallest_single_copy_; }

  // Exactly what is built.
  std::string text_of(const Scaled& scaled);

 private:
  oracle::Build build_of(const ScaledBuild& wanted);
  Measurement build(const ScaledBuild& wanted, const ScaledGuess& guess);
  // Valid kernels that each call one small function of this one, the most promising first.
  std::vector<passes::Kernel> extract_functions(const passes::Kernel& whole);

  const FailureTester& tester_;
  Runner& runner_;
  ParserClient& passes_;
  TolerantParser& parser_;
  Report report_;
  std::stop_token stop_;
  std::size_t best_tokens_ = 0;
  std::optional<passes::Kernel> smallest_single_copy_;
};

}  // namespace clshrink
