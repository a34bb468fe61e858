#include "reducer/search/grouping.h"

#include <algorithm>
#include <cmath>

namespace clshrink {
namespace {

using passes::Draft;

// The numbers in this folder were tuned on the corpus.
constexpr double risk_aversion = 1.4;
constexpr double per_change_discount = 0.004;
constexpr double calibration_rate = 0.6;
constexpr std::size_t small_kernel = 90;  // so few changes are left that one pass seldom fills a group

// gain = size * log(size / size left), so an unlikely cut of nearly everything can be worth a build.
// A change that saves no token, such as a lower number, is still worth a little.
double log_size_gain(const passes::Kernel& kernel, long gain, std::size_t changes) {
  constexpr double smallest_result = 20;
  const auto size = static_cast<double>(kernel.tokens.size());
  const double left = std::max(size - static_cast<double>(gain), std::min(size / 2, smallest_result));
  return size * std::log(size / left) + 0.2 * static_cast<double>(changes);
}

// score = chance^1.4 * gain. The power favours safer groups, since a miss is worth less than a success.
double score_of(double chance, double log_size_gain) { return std::pow(chance, risk_aversion) * log_size_gain; }

bool goes_alone(const ScoredChange& option) { return option.change->scheduling != passes::Change::Scheduling::any; }

// Takes each change that raises the group's score.
class GroupBuilder {
 public:
  GroupBuilder(const SearchContext& context, Draft& draft) : context_(context), draft_(draft) { draft.undo({}); }

  // `min_survival` is the share of the group's chance that must be left.
  void offer(const ScoredChange* option, double min_survival = 0) {
    if (!group.empty() && (goes_alone(*option) || goes_alone(*group.front()))) return;
    const Draft::Mark before = draft_.mark();
    if (!draft_.add(*option->change, option->clean_up)) return;
    const SampleMask lost = lost_ | option->lost | context_.model.lost_in(draft_.losses_since(before));
    // A change may miss every sample by chance and still be risky, so each lowers the group's chance a little.
    const double discount = std::pow(1 - per_change_discount, static_cast<double>(group.size()));
    const std::string& pass = (group.empty() ? option : group.front())->change->pass;
    const double new_chance = context_.calibration.correct(pass, chance_of(lost)) * discount;
    const double new_gain = log_size_gain(context_.kernel, draft_.gain(), group.size() + 1);
    const bool adds = draft_.mark().losses > before.losses && (draft_.gain() > before.gain || option->gain == 0);
    if (!adds || score_of(new_chance, new_gain) <= score() || new_chance < min_survival * chance_) {
      draft_.undo(before);
      return;
    }
    group.push_back(option);
    lost_ = lost;
    chance_ = new_chance;
    log_size_gain_ = new_gain;
  }

  double score() const { return score_of(chance_, log_size_gain_); }
  double expected_gain() const { return chance_ * log_size_gain_; }

  ChangeSet group;

 private:
  const SearchContext& context_;
  Draft& draft_;
  SampleMask lost_;
  double chance_ = 0, log_size_gain_ = 0;
};

// Such changes come along with any other group, so they get a build of their own only at the end.
bool is_only_cosmetic(const passes::Kernel& kernel, const GroupBuilder& builder) {
  constexpr double max_share = 0.15;
  const auto is_cosmetic = [](const ScoredChange* option) { return option->change->risk == passes::Risk::cosmetic; };
  return std::ranges::all_of(builder.group, is_cosmetic) &&
         builder.expected_gain() < max_share * static_cast<double>(kernel.tokens.size());
}

// The most promising first.
ChangeSet queue_of(const SearchContext& context, const ChangeSet& options) {
  std::vector<std::pair<double, const ScoredChange*>> ranked;
  for (const ScoredChange* option : options) {
    const double chance = chance_of(option->lost);
    if (chance > 0) ranked.emplace_back(score_of(chance, log_size_gain(context.kernel, option->gain, 1)), option);
  }
  std::ranges::stable_sort(ranked, std::greater{}, [](const auto& entry) { return entry.first; });
  ChangeSet queue;
  for (const auto& [score, option] : ranked) queue.push_back(option);
  return queue;
}

}  // namespace

double PassCalibration::correct(const std::string& pass, double chance) const {
  const auto known = exponents_.find(pass);
  return known == exponents_.end() ? chance : std::pow(chance, known->second);
}

void PassCalibration::learn(const std::string& pass, double chance, bool reproduced) {
  const double surprise = correct(pass, chance) - (reproduced ? 1 : 0);
  double& exponent = exponents_.try_emplace(pass, 1).first->second;
  exponent = std::clamp(exponent * std::exp(calibration_rate * surprise), 0.6, 3.0);
}

// The passes compete with a group each, since a miss of like changes is easier to read than one of a mixture.
// Changes of other passes then come along if they are nearly safe.
ChangeSet choose_group(const SearchContext& context, const ChangeSet& options, double min_gain) {
  const ChangeSet queue = queue_of(context, options);
  std::map<std::string_view, ChangeSet> by_pass;
  for (const ScoredChange* option : queue) by_pass[option->change->pass].push_back(option);

  Draft draft(context.kernel, context.analysis.removable);
  ChangeSet best;
  double best_rank = 0;
  for (const auto& [pass, own] : by_pass) {
    GroupBuilder builder(context, draft);
    for (const ScoredChange* option : own) builder.offer(option);
    // The fewer changes, the more a miss tells: this is what puts coarse cuts first.
    double rank = builder.score() / std::pow(builder.group.size(), 0.25);
    if (is_only_cosmetic(context.kernel, builder)) rank /= 100;
    if (rank > best_rank) std::tie(best, best_rank) = std::tie(builder.group, rank);
  }

  GroupBuilder builder(context, draft);
  for (const ScoredChange* option : best) builder.offer(option);
  const bool is_small = context.kernel.tokens.size() < small_kernel;
  for (const ScoredChange* option : queue) {
    const bool is_free = option->change->risk <= passes::Risk::slight;
    if (!best.empty() && (is_free || is_small)) builder.offer(option, is_small ? 0.8 : 0.95);
  }
  return builder.expected_gain() < min_gain ? ChangeSet{} : builder.group;
}

}  // namespace clshrink
