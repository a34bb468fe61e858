#include "reducer/search/search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "reducer/search/builtin_probes.h"

namespace clshrink {
namespace {

using Company = passes::Change::Company;
using passes::CleanUp;
using passes::Draft;
using passes::Grain;
using passes::Kernel;

constexpr double least_extravagance = 1.2;
constexpr double most_extravagance = 20;
constexpr double least_expected_tokens = 0.15;
constexpr float suspicion_of_idle_code = 0.1F;
constexpr double trust_in_a_miss = 0.98;
constexpr double trust_in_another_failure = 0.85;  // it may only have come first, and hidden ours

Grain grain_for(const Kernel& kernel) {
  if (kernel.tokens.size() > 40'000) return Grain::declarations;
  return kernel.tokens.size() > 8'000 ? Grain::statements : Grain::expressions;
}

std::uint64_t key_of(const Kernel& kernel, const passes::Change& change, CleanUp clean_up) {
  std::uint64_t key = std::hash<std::string>{}(change.pass) + static_cast<std::uint64_t>(clean_up);
  const auto mix = [&](std::uint64_t value) { key = (key ^ (key >> 29) ^ value) * 0x9e3779b97f4a7c15; };
  for (const passes::Edit& edit : change.edits) {
    mix(edit.span.begin < kernel.tokens.size() ? kernel.tokens[edit.span.begin].id : 0);
    mix(edit.span.size());
    for (const passes::Piece& piece : edit.pieces)
      mix(piece.text.find('$') == std::string::npos ? std::hash<std::string>{}(piece.text) : 0);
  }
  return key;
}

}  // namespace

Search::Search(Kernel kernel, Surveyor surveyor, Settings settings)
    : best_(std::move(kernel)),
      surveyor_(std::move(surveyor)),
      settings_(std::move(settings)),
      extravagance_(least_extravagance),
      tokens_at_fresh_start_(static_cast<double>(best_.tokens.size())) {
  evidence_.add_hints(best_, settings_.hints);
}

std::optional<Candidate> Search::propose() {
  while (true) {
    if (!survey_) survey();
    if (auto candidate = propose_long_shot()) return candidate;
    if (!odds_) weigh_options();
    if (auto candidate = propose_at_this_grain()) return candidate;

    if (grain_ != Grain::expressions) {
      least_grain_ = static_cast<Grain>(static_cast<int>(grain_) + 1);
      survey_.reset();
    } else if (settings_.threshold && extravagance_ < most_extravagance) {
      extravagance_ *= 2.5;
      odds_.reset();
    } else if (settings_.threshold && static_cast<double>(best_.tokens.size()) < 0.98 * tokens_at_fresh_start_) {
      // Misses near a threshold blame tokens that were only the last straw, so in time everything looks needed.
      tokens_at_fresh_start_ = static_cast<double>(best_.tokens.size());
      evidence_ = {};
      fragility_ = {};
      extravagance_ = least_extravagance;
      odds_.reset();
    } else if (settings_.threshold && !std::exchange(is_polishing_, true)) {
      odds_.reset();
    } else if (evidence_.forget_stale(best_) || has_stale_invalids_) {
      // The last sweep: what a larger kernel needed, or could not parse without, this one may not.
      has_stale_invalids_ = false;
      invalid_.clear();
      odds_.reset();
    } else {
      return std::nullopt;
    }
  }
}

void Search::survey() {
  grain_ = std::max(least_grain_, grain_for(best_));
  survey_ = std::make_shared<Survey>(surveyor_(best_, grain_));
  surveyor_ = survey_->next;
  odds_.reset();
}

std::optional<Candidate> Search::propose_long_shot() {
  constexpr double chance = 0.35;
  if (!settings_.tries_long_shots || settings_.threshold) return std::nullopt;
  for (const passes::Change* change : long_shots(best_, survey_->analysis.changes, settings_.hints)) {
    Draft draft(best_, survey_->analysis.dependents);
    if (!draft.add(*change, CleanUp::no)) continue;
    Candidate candidate{draft.apply(), change->pass, chance, {}};
    if (2 * candidate.kernel.tokens.size() < best_.tokens.size() &&
        built_.insert(fingerprint(candidate.kernel)).second && survey_->inspector(candidate.kernel))
      return candidate;
  }
  settings_.tries_long_shots = false;
  return std::nullopt;
}

void Search::weigh_options() {
  std::vector<float> suspicion =
      settings_.threshold ? suspicion_by_work(best_, survey_->analysis.work) : suspicion_by_rarity(best_);
  for (const passes::Span span : survey_->analysis.idle_code) {
    for (passes::Index token = span.begin; token < span.end; ++token) suspicion[token] *= suspicion_of_idle_code;
  }
  odds_.emplace(best_, suspicion, evidence_);
  options_.clear();
  Draft draft(best_, survey_->analysis.dependents);
  const Draft::Mark empty = draft.mark();
  const double all_work = std::accumulate(survey_->analysis.work.begin(), survey_->analysis.work.end(), 1.0);
  for (const passes::Change& change : survey_->analysis.changes) {
    if (change.company == Company::first || (settings_.threshold && change.may_enlarge)) continue;
    for (const CleanUp clean_up : {CleanUp::yes, CleanUp::no}) {
      // Dead code costs a compiler next to nothing.
      if ((settings_.threshold && clean_up == CleanUp::no) || !draft.add(change, clean_up)) break;
      const std::uint64_t key = key_of(best_, change, clean_up);
      const auto known = known_losses_.find(key);
      const auto losses =
          known != known_losses_.end() ? std::span<const passes::Loss>(known->second) : draft.losses_since(empty);
      const Option option{&change, clean_up, key, draft.gain(), odds_->lost_in(losses)};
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

// How far the kernel lies past a threshold is a store that every cut draws on, and nothing refills. So it is spent
// first on the cuts that remove the most tokens for it.
bool Search::spends_too_much(std::span<const passes::Loss> losses, long gain, double all_work) const {
  if (gain <= 0) return !is_polishing_;
  double work = 0;
  for (const auto [token, risk] : losses) work += risk > passes::Risk::slight ? survey_->analysis.work[token] : 0;
  const double gained = static_cast<double>(gain) / static_cast<double>(best_.tokens.size());
  return extravagance_ < most_extravagance && work / all_work > extravagance_ * gained;
}

Batch Search::choose(const std::unordered_set<const Option*>& left_out) const {
  Batch open;
  for (const Option& option : options_) {
    if (!invalid_.contains(option.key) && !spent_.contains(option.key) && !left_out.contains(&option))
      open.push_back(&option);
  }
  // Near a threshold, nearly any cut may be the one too many, and a few tokens are not worth a slow build.
  const double least_share = extravagance_ < most_extravagance ? 0.008 : 0.0015;
  const double least_gain =
      settings_.threshold ? least_share * static_cast<double>(best_.tokens.size()) : least_expected_tokens;
  return choose_batch(outlook(), open, least_gain);
}

// False if there is nothing wrong with the option by itself.
bool Search::learn_from(const Option& culprit) {
  Candidate alone = combine(outlook(), Batch{&culprit});
  if (!inspect(outlook(), survey_->inspector, alone)) return invalid_.insert(culprit.key).second;
  const Worlds lost = culprit.lost | odds_->lost_in(alone.losses);
  if (lost == culprit.lost) return false;
  options_[&culprit - options_.data()].lost = lost;
  known_losses_[culprit.key] = std::move(alone.losses);
  return true;
}

std::optional<Candidate> Search::propose_at_this_grain() {
  constexpr int most_repairs = 4;
  const passes::Size best_size = size_of(best_);
  std::unordered_set<const Option*> left_out;
  int repairs = 0;
  for (Batch batch = choose(left_out); !batch.empty(); batch = choose(left_out)) {
    Candidate candidate = combine(outlook(), batch);
    const auto is_new = [&] {
      return size_of(candidate.kernel) < best_size && !built_.contains(fingerprint(candidate.kernel));
    };
    if (is_new() && !is_sound(outlook(), survey_->inspector, candidate)) {
      const std::size_t culprit = first_unsound(outlook(), survey_->inspector, batch);
      if (!learn_from(*batch[culprit])) left_out.insert(batch[culprit]);
      if (culprit == 0 || ++repairs < most_repairs) continue;
      batch.resize(culprit);
      candidate = combine(outlook(), batch);
      inspect(outlook(), survey_->inspector, candidate);
    }
    if (batch.size() == 1) spent_.insert(batch.front()->key);
    if (!is_new()) {
      left_out.insert(batch.back());
      continue;
    }
    built_.insert(fingerprint(candidate.kernel));
    return candidate;
  }
  return std::nullopt;
}

void Search::record(const Candidate& candidate, Answer answer) {
  const bool failed = answer == Answer::same_failure;
  if (!candidate.losses.empty()) evidence_.calibrate(candidate.chance, failed);
  fragility_.learn(candidate.pass, candidate.chance, failed);
  odds_.reset();
  options_.clear();
  if (!failed) {
    evidence_.add_miss(best_, candidate.losses, answer == Answer::builds ? trust_in_a_miss : trust_in_another_failure);
    return;
  }
  evidence_.add_gain(best_, candidate.losses);
  best_ = candidate.kernel;
  settings_.tries_long_shots = false;
  survey_.reset();
  spent_.clear();
  known_losses_.clear();
  has_stale_invalids_ = !invalid_.empty();
}

}  // namespace clshrink
