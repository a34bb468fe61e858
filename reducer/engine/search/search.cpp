#include "reducer/engine/search/search.h"

#include <algorithm>
#include <utility>

namespace clshrink {
namespace {

using passes::Granularity;
using passes::Kernel;

enum class Method : std::uint8_t { probes, groups, sweep };

struct Phase {
  Method method;
  Granularity granularity;  // at least
};

// Each phase lasts until it proposes nothing. If the last two phases made a gain, the list starts again, and forgets
// everything but the texts that have missed. So the final run through the list is exactly what a new reduction of the
// result would do.
constexpr std::array phases{
    Phase{Method::probes, Granularity::declarations}, Phase{Method::groups, Granularity::declarations},
    Phase{Method::groups, Granularity::statements},   Phase{Method::groups, Granularity::expressions},
    Phase{Method::sweep, Granularity::tokens},
};

// The finest at which an analysis takes well under a second.
Granularity affordable_granularity(const Kernel& kernel) {
  if (kernel.tokens.size() > 40'000) return Granularity::declarations;
  return kernel.tokens.size() > 8'000 ? Granularity::statements : Granularity::expressions;
}

}  // namespace

Search::Search(Kernel kernel, Analyser analyser, Settings settings)
    : best_(std::move(kernel)), analyser_(std::move(analyser)), settings_(std::move(settings)) {
  start_phases();
}

const Candidate* Search::Round::at(std::size_t index) {
  while (candidates.size() <= index && candidates.size() < width) {
    std::optional<Candidate> next = proposer();
    if (!next) width = 0;
    if (next) candidates.push_back(std::move(*next));
  }
  return index < candidates.size() ? &candidates[index] : nullptr;
}

const Candidate* Search::propose(unsigned width) {
  while (phase_ < phases.size()) {
    if (!round_) open_round(width);
    const Candidate* candidate = is_round_moot() ? nullptr : round_->at(round_->answers.size());
    if (candidate == nullptr) {
      close_round();
    } else if (has_missed(*candidate)) {
      record(false);
    } else {
      return candidate;
    }
  }
  return nullptr;
}

const Candidate* Search::foresee() {
  if (!round_ || is_round_moot()) return nullptr;
  round_->foreseen = std::max(round_->foreseen, round_->answers.size());
  const Candidate* candidate = round_->at(++round_->foreseen);
  return candidate != nullptr && has_missed(*candidate) ? foresee() : candidate;
}

bool Search::record(bool is_success) {
  const Candidate& candidate = round_->candidates[round_->answers.size()];
  round_->answers.push_back(is_success);
  if (!is_success) missed_.insert(fingerprint(candidate.kernel));
  if (is_success && size_of(candidate.kernel) < size_of(best_)) best_ = candidate.kernel;
  return !is_round_moot();
}

// Whether the round's remaining candidates are useless: they assume a merge that has missed, or a probe has replaced
// the whole kernel.
bool Search::is_round_moot() const {
  const std::vector<bool>& answers = round_->answers;
  if (answers.empty()) return false;
  return round_->starts_with_merge ? !answers.front() : phases[phase_].method == Method::probes && answers.back();
}

void Search::start_phases() {
  phase_ = settings_.tries_probes && !settings_.by_cost ? 0 : 1;
  size_at_start_ = size_of(best_);
  memory_.emplace(Evidence(best_, settings_.hints, settings_.tuning));
}

void Search::end_phase() {
  const bool is_after_groups = phases[phase_++].granularity >= Granularity::expressions;
  if (!is_after_groups) return;
  if (!settings_.is_quick && size_of(best_) < size_at_start_) return start_phases();
  if (settings_.is_quick || settings_.by_cost) phase_ = phases.size();
}

void Search::analyse(const Kernel& kernel) {
  const Granularity granularity = std::max(phases[phase_].granularity, affordable_granularity(kernel));
  if (base_ && granularity == granularity_ && fingerprint(kernel) == fingerprint(base_->kernel)) return;
  if (merge_) merge_->steps.clear();  // they point into the old analysis
  sweep_ = nullptr;
  base_ = analyser_(kernel, granularity_ = granularity);
  memory_->spent.clear();
  memory_->known_losses.clear();
}

void Search::open_round(unsigned width) {
  analyse(merge_ ? merge_->kernel : best_);
  ++rounds_;
  round_.emplace(width, new_proposer(width));
  round_->starts_with_merge = merge_.has_value();
  if (merge_) round_->candidates.push_back(*std::exchange(merge_, std::nullopt));
  if (phases[phase_].method == Method::probes) round_->width = UINT32_MAX;
}

Proposer Search::new_proposer(unsigned width) {
  if (phases[phase_].method == Method::groups)
    return propose_groups(*base_, *memory_, settings_.tuning, settings_.by_cost, width);
  if (phases[phase_].method == Method::probes) return propose_probes(*base_, settings_.hints);
  has_swept_ = true;
  if (!sweep_) sweep_ = propose_sweep(*base_, swept_, missed_);
  return std::ref(sweep_);
}

void Search::close_round() {
  round_->at(SIZE_MAX);  // what the proposer remembers must not depend on how far the caller has looked ahead
  const bool is_merge_lost = round_->starts_with_merge && is_round_moot();
  // Where changes interact, fewer winners are merged.
  max_merged_ = is_merge_lost ? merged_ / 2 : max_merged_ + 1;
  if (!is_merge_lost) analyser_ = base_->next;

  std::vector<const Candidate*> winners;
  for (std::size_t at = round_->starts_with_merge ? 1 : 0; at < round_->answers.size(); ++at) {
    const Candidate& candidate = round_->candidates[at];
    memory_->evidence.add(base_->kernel, candidate.losses, candidate.chance, round_->answers[at]);
    if (candidate.steps.size() == 1) swept_.insert(base_->key_of(candidate.steps.front()));
    if (round_->answers[at]) winners.push_back(&candidate);
  }
  merge(winners);
  const bool is_phase_over = round_->candidates.empty() || phases[phase_].method == Method::probes;
  round_.reset();
  if (is_phase_over) end_phase();
}

void Search::merge(std::vector<const Candidate*> winners) {
  std::ranges::stable_sort(winners, {}, [](const Candidate* winner) { return winner->kernel.tokens.size(); });
  for (merged_ = std::min(winners.size(), max_merged_); merged_ > 1; merged_ = merged_ * 3 / 4) {
    std::vector<Step> steps;
    for (const Candidate* winner : std::span(winners).first(merged_))
      steps.insert(steps.end(), winner->steps.begin(), winner->steps.end());
    Candidate merged = base_->apply(steps);
    merged.pass = "merge";
    if (size_of(merged.kernel) < size_of(best_) && !has_missed(merged) && base_->validator(merged)) {
      merge_ = std::move(merged);
      return;
    }
  }
}

}  // namespace clshrink
