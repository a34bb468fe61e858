// What the builds so far say about which tokens the failure needs.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "passes/edit/draft.h"

namespace clshrink {

// Among these tokens, the failure needs one that does not survive a change of the given risk.
struct Constraint {
  std::vector<passes::TouchedToken> losses;
  double trust = 1;
};

class Evidence {
 public:
  // A candidate with these losses did not fail.
  void add_miss(const passes::Kernel& kernel, std::span<const passes::TouchedToken> losses, double trust);

  // A candidate with these losses failed, and is the new best.
  void add_success(const passes::Kernel& kernel, std::span<const passes::TouchedToken> losses);

  // The compiler's words may name a function, or an operation much like a built-in of the kernel.
  void add_hints(const passes::Kernel& kernel, const std::string& message);

  // Corrects how many needed tokens are expected beyond the constraints, by how a prediction turned out.
  void calibrate(double chance, bool reproduced);

  // Drops the misses of kernels that were much larger. False if there were none.
  bool forget_stale(const passes::Kernel& kernel);

  // By token index in `kernel`.
  std::vector<Constraint> constraints_for(const passes::Kernel& kernel) const;

  // Whether a change of this risk to the token has kept the failure before.
  bool is_cleared(const passes::Token& token, passes::Risk risk) const;

  double unknown_needs() const { return unknown_needs_; }

 private:
  struct Miss {
    std::vector<passes::TouchedToken> losses;  // by token id
    std::size_t kernel_tokens = 0;
    double trust = 1;
  };

  std::vector<Miss> misses_;
  std::unordered_map<passes::Index, passes::Risk> cleared_;
  double unknown_needs_ = 1.5;
};

// The share of needed tokens that a change of each risk destroys.
double break_probability(passes::Risk risk);

}  // namespace clshrink
