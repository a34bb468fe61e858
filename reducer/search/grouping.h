// Which changes to try together.
#pragma once

#include <map>
#include <span>

#include "reducer/search/success_model.h"

namespace clshrink {

// A change, with or without its clean-up.
struct ScoredChange {
  const passes::Change* change = nullptr;
  passes::CleanUp clean_up = passes::CleanUp::yes;
  std::uint64_t key = 0;  // the same for as long as its tokens are
  long gain = 0;
  SampleMask lost;
};
using ChangeSet = std::vector<const ScoredChange*>;

// How much more, or less, each pass has lost the failure than the samples foretold.
class PassCalibration {
 public:
  double correct(const std::string& pass, double chance) const;
  void learn(const std::string& pass, double chance, bool reproduced);

 private:
  std::map<std::string, double> exponents_;
};

struct SearchContext {
  const passes::Kernel& kernel;
  const passes::Analysis& analysis;
  const SuccessModel& model;
  const PassCalibration& calibration;
};

// The most promising group of these options. Empty if none is expected to gain `min_gain` tokens.
ChangeSet choose_group(const SearchContext& context, const std::vector<const ScoredChange*>& options, double min_gain);

}  // namespace clshrink
