#include "reducer/search/search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "reducer/search/builtin_probes.h"

namespace clshrink {
namespace {

using Scheduling = passes::Change::Scheduling;
using passes::CleanUp;
using passes::Draft;
using passes::Granularity;
using passes::Kernel;

constexpr double first_cost_ratio = 1.2;
constexpr double last_cost_ratio = 20;
constexpr double min_expected_tokens = 0.15;
constexpr float prior_of_dropped_code = 0.1F;
constexpr double trust_in_a_miss = 0.98;
constexpr double trust_in_another_failure = 0.85;  // it may only have come first, and hidden ours

Granularity granularity_for(const Kernel& kernel) {
  if (kernel.tokens.size() > 40'000) return Granularity::declarations;
  return kernel.tokens.size() > 8'000 ? Granularity::statements : Granularity::expressions;
}

std::uint64_t key_of(const Kernel& kernel, const passes::Change& change, CleanUp clean_up) {
  std::uint64_t key = std::hash<std::string>{}(change.pass) + static_cast<std::uint64_t>(clean_up);
  const auto mix = [&](std::uint64_t value) { key = (key ^ (key >> 29) ^ value) * 0x9e3779b97f4a7c15; };
  for (const passes::Edit& edit : change.edits) {
    mix(edit.span.begin < kernel.tokens.size() ? kernel.tokens[edit.span.begin].id : 0);
    mix(edit.span.size());
    for (const passes::Insertion& piece : edit.pieces)
      mix(piece.text.find('$') == std::string::npos ? std::hash<std::string>{}(piece.text) : 0);
  }
  return key;
}

}  // namespace

Search::Search(Kernel kernel, Analyser analyser, Settings settings)
    : best_(std::move(kernel)),
      analyser_(std::move(analyser)),
      settings_(std::move(settings)),
      max_cost_ratio_(first_cost_ratio),
      tokens_at_fresh_start_(static_cast<double>(best_.tokens.size())) {
  evidence_.add_hints(best_, settings_.hints);
}

std::optional<Candidate> Search::propose() {
  while (true) {
    if (!analysed_) analyse();
    if (auto candidate = propose_probe()) return candidate;
    if (!model_) weigh_options();
    if (auto candidate = propose_group()) return candidate;

    if (granularity_ != Granularity::expressions) {
      min_granularity_ = static_cast<Granularity>(static_cast<int>(granularity_) + 1);
      analysed_.reset();
    } else if (settings_.threshold && max_cost_ratio_ < last_cost_ratio) {
      max_cost_ratio_ *= 2.5;
      model_.reset();
    } else if (settings_.threshold && static_cast<double>(best_.tokens.size()) < 0.98 * tokens_at_fresh_start_) {
      // Near a threshold any cut can miss, so in time the evidence says that every token is needed.
      tokens_at_fresh_start_ = static_cast<double>(best_.tokens.size());
      evidence_ = {};
      calibration_ = {};
      max_cost_ratio_ = first_cost_ratio;
      model_.reset();
    } else if (settings_.threshold && !std::exchange(lowers_numbers_, true)) {
      model_.reset();
    } else if (evidence_.forget_stale(best_) || has_stale_invalids_) {
      // The last sweep: what a larger kernel needed, or could not parse without, this one may not.
      has_stale_invalids_ = false;
      invalid_.clear();
      model_.reset();
    } else {
      return std::nullopt;
    }
  }
}

void Search::analyse() {
  granularity_ = std::max(min_granularity_, granularity_for(best_));
  analysed_ = std::make_shared<Analysed>(analyser_(best_, granularity_));
  analyser_ = analysed_->next;
  model_.reset();
}

std::optional<Candidate> Search::propose_probe() {
  constexpr double chance = 0.35;
  if (!settings_.tries_probes || settings_.threshold) return std::nullopt;
  for (const passes::Change* change : builtin_probes(best_, analysed_->analysis.changes, settings_.hints)) {
    Draft draft(best_, analysed_->analysis.removable);
    if (!draft.add(*change, CleanUp::no)) continue;
    Candidate candidate{draft.apply(), change->pass, 1, chance, {}};
    if (2 * candidate.kernel.tokens.size() < best_.tokens.size() &&
        built_.insert(fingerprint(candidate.kernel)).second && analysed_->validator(candidate))
      return candidate;
  }
  settings_.tries_probes = false;
  return std::nullopt;
}

void Search::weigh_options() {
  std::vector<float> prior =
      settings_.threshold ? prior_by_work(best_, analysed_->analysis.work) : prior_by_rarity(best_);
  for (const passes::Span span : analysed_->analysis.optimised_away) {
    for (passes::Index token = span.begin; token < span.end; ++token) prior[token] *= prior_of_dropped_code;
  }
  model_.emplace(best_, prior, evidence_);
  options_.clear();
  Draft draft(best_, analysed_->analysis.removable);
  const Draft::Mark empty = draft.mark();
  const double all_work = std::accumulate(analysed_->analysis.work.begin(), analysed_->analysis.work.end(), 1.0);
  for (const passes::Change& change : analysed_->analysis.changes) {
    if (change.scheduling == Scheduling::probe || (settings_.threshold && change.may_enlarge)) continue;
    for (const CleanUp clean_up : {CleanUp::yes, CleanUp::no}) {
      // Dead code costs a compiler next to nothing.
      if ((settings_.threshold && clean_up == CleanUp::no) || !draft.add(change, clean_up)) break;
      const std::uint64_t key = key_of(best_, change, clean_up);
      const auto known = known_losses_.find(key);
      const auto losses = known != known_losses_.end() ? std::span<const passes::TouchedToken>(known->second)
                                                       : draft.losses_since(empty);
      const ScoredChange option{&change, clean_up, key, draft.gain(), model_->lost_in(losses)};
      const bool is_wasteful = settings_.threshold && spends_too_much(losses, option.gain, all_work);
      draft.undo(empty);
      if (is_wasteful) continue;
      const bool is_twin =
          !options_.empty() && options_.back().change == &change && option.gain == options_.back().gain;
      if (option.gain < 0) break;
      if (!is_twin) options_.push_back(option);
    }
  }
}

// Each cut brings the kernel nearer to the threshold, and none moves it away. So the cuts with the least work for each
// token go first.
bool Search::spends_too_much(std::span<const passes::TouchedToken> losses, long gain, double all_work) const {
  if (gain <= 0) return !lowers_numbers_;
  double work = 0;
  for (const auto [token, risk] : losses) work += risk > passes::Risk::slight ? analysed_->analysis.work[token] : 0;
  const double gained = static_cast<double>(gain) / static_cast<double>(best_.tokens.size());
  return max_cost_ratio_ < last_cost_ratio && work / all_work > max_cost_ratio_ * gained;
}

ChangeSet Search::choose(const std::unordered_set<const ScoredChange*>& left_out) const {
  ChangeSet open;
  for (const ScoredChange& option : options_) {
    if (!invalid_.contains(option.key) && !spent_.contains(option.key) && !left_out.contains(&option))
      open.push_back(&option);
  }
  // Near a threshold, nearly any cut may be the one too many, and a few tokens are not worth a slow build.
  const double min_share = max_cost_ratio_ < last_cost_ratio ? 0.008 : 0.0015;
  const double min_gain =
      settings_.threshold ? min_share * static_cast<double>(best_.tokens.size()) : min_expected_tokens;
  return choose_group(context(), open, min_gain);
}

// False if there is nothing wrong with the option by itself.
bool Search::learn_from(const ScoredChange& culprit) {
  Candidate alone = combine(context(), ChangeSet{&culprit});
  if (!validate(context(), analysed_->validator, alone)) return invalid_.insert(culprit.key).second;
  const SampleMask lost = culprit.lost | model_->lost_in(alone.losses);
  if (lost == culprit.lost) return false;
  options_[&culprit - options_.data()].lost = lost;
  known_losses_[culprit.key] = std::move(alone.losses);
  return true;
}

std::optional<Candidate> Search::propose_group() {
  constexpr int max_repairs = 4;
  const passes::Size best_size = size_of(best_);
  std::unordered_set<const ScoredChange*> left_out;
  int repairs = 0;
  for (ChangeSet group = choose(left_out); !group.empty(); group = choose(left_out)) {
    Candidate candidate = combine(context(), group);
    const auto is_new = [&] {
      return size_of(candidate.kernel) < best_size && !built_.contains(fingerprint(candidate.kernel));
    };
    if (is_new() && !is_valid_and_likely(context(), analysed_->validator, candidate)) {
      const std::size_t culprit = first_spoiler(context(), analysed_->validator, group);
      if (!learn_from(*group[culprit])) left_out.insert(group[culprit]);
      if (culprit == 0 || ++repairs < max_repairs) continue;
      group.resize(culprit);
      candidate = combine(context(), group);
      validate(context(), analysed_->validator, candidate);
    }
    if (group.size() == 1) spent_.insert(group.front()->key);
    if (!is_new()) {
      left_out.insert(group.back());
      continue;
    }
    built_.insert(fingerprint(candidate.kernel));
    return candidate;
  }
  return std::nullopt;
}

void Search::record(const Candidate& candidate, TestResult answer) {
  const bool reproduced = answer == TestResult::same_failure;
  if (!candidate.losses.empty()) evidence_.calibrate(candidate.chance, reproduced);
  calibration_.learn(candidate.pass, candidate.chance, reproduced);
  model_.reset();
  options_.clear();
  if (!reproduced) {
    evidence_.add_miss(best_, candidate.losses,
                       answer == TestResult::builds ? trust_in_a_miss : trust_in_another_failure);
    return;
  }
  evidence_.add_success(best_, candidate.losses);
  best_ = candidate.kernel;
  settings_.tries_probes = false;
  analysed_.reset();
  spent_.clear();
  known_losses_.clear();
  has_stale_invalids_ = !invalid_.empty();
}

}  // namespace clshrink
