// The chance that a candidate keeps the failure.
//
// A world is one guess at the few tokens that the failure needs, drawn so that it explains every clue. A candidate
// keeps the failure in the worlds whose tokens it leaves alone. So its chance is a count of bits, and the chance of
// several changes together, however they overlap, is the count after an OR.
#pragma once

#include <bitset>

#include "reducer/search/evidence.h"

namespace clshrink {

using SampleMask = std::bitset<1024>;

inline double chance_of(const SampleMask& lost) {
  return 1 - static_cast<double>(lost.count()) / static_cast<double>(lost.size());
}

class SuccessModel {
 public:
  // `suspicion` has, for each token, how likely it is to be needed before any clue.
  SuccessModel(const passes::Kernel& kernel, const std::vector<float>& prior, const Evidence& evidence);

  // The worlds in which these losses lose the failure.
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

// Rare built-ins and keywords are more suspect than common ones, and those more than punctuation.
std::vector<float> prior_by_rarity(const passes::Kernel& kernel);

// For a failure that comes from the amount of code: `work` as the passes estimate it, over a floor for every token.
std::vector<float> prior_by_work(const passes::Kernel& kernel, const std::vector<float>& work);

}  // namespace clshrink
