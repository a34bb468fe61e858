// Which changes to try together.
#pragma once

#include <map>
#include <span>

#include "reducer/search/success_model.h"

namespace clshrink {

// A change, with or without its clean-up.
struct Option {
  const passes::Change* change = nullptr;
  passes::CleanUp clean_up = passes::CleanUp::yes;
  std::uint64_t key = 0;  // the same for as long as its tokens are
  long gain = 0;
  Worlds lost;
};
using Batch = std::vector<const Option*>;

// How much more, or less, each pass has lost the failure than the worlds foretold.
class Fragility {
 public:
  double correct(const std::string& pass, double chance) const;
  void learn(const std::string& pass, double chance, bool failed);

 private:
  std::map<std::string, double> exponents_;
};

struct Outlook {
  const passes::Kernel& kernel;
  const passes::Analysis& analysis;
  const Odds& odds;
  const Fragility& fragility;
};

// The most promising batch of these options. Empty if none is expected to gain `least_gain` tokens.
Batch choose_batch(const Outlook& outlook, const std::vector<const Option*>& options, double least_gain);

}  // namespace clshrink
