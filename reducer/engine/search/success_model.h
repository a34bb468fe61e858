// The chance that a candidate keeps the failure.
//
// The failure is taken to need a few tokens. Each of 1,024 samples is one such set, drawn so that it meets the
// constraints from earlier builds. P(candidate fails) = the share of samples whose tokens it leaves alone. With a bit
// for each sample, the chance of several changes together, however they overlap, is a count after an OR.
#pragma once

#include <bitset>

#include "reducer/engine/search/evidence.h"

namespace clshrink {

using SampleMask = std::bitset<1024>;

inline double chance_of(const SampleMask& lost) {
  return 1 - static_cast<double>(lost.count()) / static_cast<double>(lost.size());
}

class SuccessModel {
 public:
  // `by_cost` is for a failure that comes from the amount of code.
  SuccessModel(const passes::Kernel& kernel, const passes::Analysis& analysis, bool by_cost, const Evidence& evidence,
               const Tuning& tuning);

  double mean_needs() const { return static_cast<double>(needs_.size()) / SampleMask().size(); }

  // The samples in which these losses lose the failure.
  SampleMask lost_in(std::span<const passes::TouchedToken> losses) const;

 private:
  struct Need {
    passes::Index token;
    std::uint16_t sample;
    passes::Risk risk;  // the least that destroys it
  };

  std::vector<Need> needs_;           // by token
  std::vector<passes::Index> first_;  // for each token, where its needs start
};

}  // namespace clshrink
