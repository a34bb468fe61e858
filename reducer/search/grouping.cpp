#include "reducer/search/grouping.h"

#include <algorithm>
#include <cmath>

namespace clshrink {
namespace {

using passes::Draft;

// The numbers in this folder were tuned on the corpus. None of them is critical.
constexpr double caution = 1.4;
constexpr double luck_of_a_change = 0.004;
constexpr double fragility_learning_rate = 0.6;
constexpr std::size_t small_kernel = 90;  // so few changes are left that one pass seldom fills a batch

// A reduction is a number of halvings, so a cut is worth its logarithm: that makes a long shot at the whole pay.
// A change that saves no token, such as a lower number, is still worth a little.
double worth(const passes::Kernel& kernel, long gain, std::size_t changes) {
  constexpr double smallest_result = 20;
  const auto size = static_cast<double>(kernel.tokens.size());
  const double left = std::max(size - static_cast<double>(gain), std::min(size / 2, smallest_result));
  return size * std::log(size / left) + 0.2 * static_cast<double>(changes);
}

// A miss teaches less than a gain gives, so a batch should be a little safer than the best expected gain asks.
double promise_of(double chance, double worth) { return std::pow(chance, caution) * worth; }

bool goes_alone(const Option& option) { return option.change->company != passes::Change::Company::any; }

// A batch that takes each option that raises its promise.
class Growth {
 public:
  Growth(const Outlook& outlook, Draft& draft) : outlook_(outlook), draft_(draft) { draft.undo({}); }

  // `least_survival` is the share of the batch's chance that must be left.
  void offer(const Option* option, double least_survival = 0) {
    if (!batch.empty() && (goes_alone(*option) || goes_alone(*batch.front()))) return;
    const Draft::Mark before = draft_.mark();
    if (!draft_.add(*option->change, option->clean_up)) return;
    const Worlds lost = lost_ | option->lost | outlook_.odds.lost_in(draft_.losses_since(before));
    // Some change loses no world by luck alone, so each one costs a little.
    const double luck = std::pow(1 - luck_of_a_change, static_cast<double>(batch.size()));
    const std::string& pass = (batch.empty() ? option : batch.front())->change->pass;
    const double new_chance = outlook_.fragility.correct(pass, chance_of(lost)) * luck;
    const double new_worth = worth(outlook_.kernel, draft_.gain(), batch.size() + 1);
    const bool adds = draft_.mark().losses > before.losses && (draft_.gain() > before.gain || option->gain == 0);
    if (!adds || promise_of(new_chance, new_worth) <= promise() || new_chance < least_survival * chance_) {
      draft_.undo(before);
      return;
    }
    batch.push_back(option);
    lost_ = lost;
    chance_ = new_chance;
    worth_ = new_worth;
  }

  double promise() const { return promise_of(chance_, worth_); }
  double expected_gain() const { return chance_ * worth_; }

  Batch batch;

 private:
  const Outlook& outlook_;
  Draft& draft_;
  Worlds lost_;
  double chance_ = 0, worth_ = 0;
};

// Such changes come along with any other batch, so they get a build of their own only at the end.
bool is_mere_tidying(const passes::Kernel& kernel, const Growth& growth) {
  constexpr double most_share = 0.15;
  const auto is_cosmetic = [](const Option* option) { return option->change->risk == passes::Risk::cosmetic; };
  return std::ranges::all_of(growth.batch, is_cosmetic) &&
         growth.expected_gain() < most_share * static_cast<double>(kernel.tokens.size());
}

// The most promising first.
Batch queue_of(const Outlook& outlook, const Batch& options) {
  std::vector<std::pair<double, const Option*>> ranked;
  for (const Option* option : options) {
    const double chance = chance_of(option->lost);
    if (chance > 0) ranked.emplace_back(promise_of(chance, worth(outlook.kernel, option->gain, 1)), option);
  }
  std::ranges::stable_sort(ranked, std::greater{}, [](const auto& entry) { return entry.first; });
  Batch queue;
  for (const auto& [promise, option] : ranked) queue.push_back(option);
  return queue;
}

}  // namespace

double Fragility::correct(const std::string& pass, double chance) const {
  const auto known = exponents_.find(pass);
  return known == exponents_.end() ? chance : std::pow(chance, known->second);
}

void Fragility::learn(const std::string& pass, double chance, bool failed) {
  const double surprise = correct(pass, chance) - (failed ? 1 : 0);
  double& exponent = exponents_.try_emplace(pass, 1).first->second;
  exponent = std::clamp(exponent * std::exp(fragility_learning_rate * surprise), 0.6, 3.0);
}

// The passes compete with a batch each, since a miss of like changes is easier to read than one of a mixture.
// Changes of other passes then come along if they are nearly safe.
Batch choose_batch(const Outlook& outlook, const Batch& options, double least_gain) {
  const Batch queue = queue_of(outlook, options);
  std::map<std::string_view, Batch> by_pass;
  for (const Option* option : queue) by_pass[option->change->pass].push_back(option);

  Draft draft(outlook.kernel, outlook.analysis.dependents);
  Batch best;
  double best_merit = 0;
  for (const auto& [pass, own] : by_pass) {
    Growth growth(outlook, draft);
    for (const Option* option : own) growth.offer(option);
    // The fewer changes, the more a miss tells: this is what puts coarse cuts first.
    double merit = growth.promise() / std::pow(growth.batch.size(), 0.25);
    if (is_mere_tidying(outlook.kernel, growth)) merit /= 100;
    if (merit > best_merit) std::tie(best, best_merit) = std::tie(growth.batch, merit);
  }

  Growth growth(outlook, draft);
  for (const Option* option : best) growth.offer(option);
  const bool is_small = outlook.kernel.tokens.size() < small_kernel;
  for (const Option* option : queue) {
    const bool is_free = option->change->risk <= passes::Risk::slight;
    if (!best.empty() && (is_free || is_small)) growth.offer(option, is_small ? 0.8 : 0.95);
  }
  return growth.expected_gain() < least_gain ? Batch{} : growth.batch;
}

}  // namespace clshrink
