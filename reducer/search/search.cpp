#include "reducer/search/search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace clshrink {
namespace {

using passes::CleanUp;
using passes::Draft;
using passes::Grain;
using passes::Kernel;

constexpr double least_extravagance = 1.2;
constexpr double most_extravagance = 20;
constexpr double least_expected_tokens = 0.15;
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

void Search::weigh_options() {
  odds_.emplace(best_,
                settings_.threshold ? suspicion_by_work(best_, survey_->analysis.work) : suspicion_by_rarity(best_),
                evidence_);
  options_.clear();
  Draft draft(best_, survey_->analysis.dependents);
  const Draft::Mark empty = draft.mark();
  const double all_work = std::accumulate(survey_->analysis.work.begin(), survey_->analysis.work.end(), 1.0);
  for (const passes::Change& change : survey_->analysis.changes) {
    if (settings_.threshold && change.may_enlarge) continue;
    for (const CleanUp clean_up : {CleanUp::yes, CleanUp::no}) {
      // Dead code costs a compiler next to nothing.
      if ((settings_.threshold && clean_up == CleanUp::no) || !draft.add(change, clean_up)) break;
      const Option option{&change, clean_up, key_of(best_, change, clean_up), draft.gain(),
                          odds_->lost_in(draft.losses_since(empty))};
      const bool is_wasteful = settings_.threshold && spends_too_much(draft.losses_since(empty), option.gain, all_work);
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

Candidate Search::combine(std::span<const Option* const> batch) const {
  Draft draft(best_, survey_->analysis.dependents);
  const Draft::Mark empty = draft.mark();
  for (const Option* option : batch) draft.add(*option->change, option->clean_up);
  const auto losses = draft.losses_since(empty);
  return {
      draft.apply(), batch.front()->change->pass, chance_of(odds_->lost_in(losses)), {losses.begin(), losses.end()}};
}

std::size_t Search::first_invalid(const Batch& batch) const {
  std::size_t valid = 0;
  for (std::size_t invalid = batch.size(); valid + 1 < invalid;) {
    const std::size_t middle = (valid + invalid) / 2;
    (survey_->is_valid(combine(std::span(batch).first(middle)).kernel) ? valid : invalid) = middle;
  }
  return valid;
}

std::optional<Candidate> Search::propose_at_this_grain() {
  constexpr int most_repairs = 4;
  const passes::Size best_size = size_of(best_);
  std::unordered_set<const Option*> left_out;
  int repairs = 0;
  for (Batch batch = choose(left_out); !batch.empty(); batch = choose(left_out)) {
    Candidate candidate = combine(batch);
    const auto is_new = [&] {
      return size_of(candidate.kernel) < best_size && !built_.contains(fingerprint(candidate.kernel));
    };
    if (is_new() && !survey_->is_valid(candidate.kernel)) {
      const std::size_t culprit = first_invalid(batch);
      left_out.insert(batch[culprit]);
      if (culprit == 0 || !survey_->is_valid(combine(std::span(batch).subspan(culprit, 1)).kernel))
        invalid_.insert(batch[culprit]->key);
      if (culprit == 0 || ++repairs < most_repairs) continue;
      batch.resize(culprit);
      candidate = combine(batch);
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
  evidence_.calibrate(candidate.chance, failed);
  fragility_.learn(candidate.pass, candidate.chance, failed);
  odds_.reset();
  options_.clear();
  if (!failed) {
    evidence_.add_miss(best_, candidate.losses, answer == Answer::builds ? trust_in_a_miss : trust_in_another_failure);
    return;
  }
  evidence_.add_gain(best_, candidate.losses);
  best_ = candidate.kernel;
  survey_.reset();
  spent_.clear();
  has_stale_invalids_ = !invalid_.empty();
}

}  // namespace clshrink
