// Chooses which changes to try together.
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "reducer/engine/search/proposers.h"
#include "reducer/engine/search/success_model.h"

namespace clshrink {
namespace {

using passes::CleanUp;
using passes::Draft;
using Scheduling = passes::Change::Scheduling;

struct ScoredStep : Step {
  std::uint64_t key = 0;
  long gain = 0;
  SampleMask lost;
  bool goes_alone = false;
};
using Group = std::vector<const ScoredStep*>;

bool may_be_invalid(const ScoredStep* step) { return step->change->may_be_invalid; }

struct GroupContext {
  const Analysed& base;
  const SuccessModel& model;
  const Tuning& tuning;
  double least_gain = 0;  // that is worth a build
};

// gain = size * log(size / size left), so an unlikely cut of nearly everything can be worth a build.
// A change that saves no token, such as a lower number, is just worth a build if it is nearly safe.
double log_size_gain(const GroupContext& context, long tokens, std::size_t changes) {
  const auto size = static_cast<double>(context.base.kernel.tokens.size());
  const double left = std::max(size - static_cast<double>(tokens), std::min(size / 2, context.tuning.smallest_result));
  return size * std::log(size / left) + 2 * context.tuning.min_gain * static_cast<double>(changes);
}

double score_of(const GroupContext& context, double chance, double gain) {
  return std::pow(chance, context.tuning.risk_aversion) * gain;
}

// Takes each step that raises the group's score.
class GroupBuilder {
 public:
  GroupBuilder(const GroupContext& context, Draft& draft) : context_(context), draft_(draft) { draft.undo({}); }

  // `min_survival` is the share of the group's chance that must be left.
  void offer(const ScoredStep* step, double min_survival = 0) {
    if (!group.empty() && (step->goes_alone || group.front()->goes_alone)) return;
    const Draft::Mark before = draft_.mark();
    if (!draft_.add(*step->change, step->clean_up)) return;
    const SampleMask lost = lost_ | step->lost | context_.model.lost_in(draft_.losses_since(before));
    const double chance = chance_of(lost);
    const double gain = log_size_gain(context_, draft_.gain(), group.size() + 1);
    const bool adds = draft_.mark().losses > before.losses && (draft_.gain() > before.gain || step->gain == 0);
    if (!adds || score_of(context_, chance, gain) <= score() || chance < min_survival * chance_) {
      draft_.undo(before);
      return;
    }
    group.push_back(step);
    lost_ = lost;
    chance_ = chance;
    gain_ = gain;
  }

  double score() const { return score_of(context_, chance_, gain_); }
  double expected_gain() const { return chance_ * gain_; }

  Group group;

 private:
  const GroupContext& context_;
  Draft& draft_;
  SampleMask lost_;
  double chance_ = 0, gain_ = 0;
};

// The most promising first.
Group queue_of(const GroupContext& context, const Group& steps) {
  std::vector<std::pair<double, const ScoredStep*>> ranked;
  for (const ScoredStep* step : steps) {
    const double chance = chance_of(step->lost);
    if (chance > 0) ranked.emplace_back(score_of(context, chance, log_size_gain(context, step->gain, 1)), step);
  }
  std::ranges::stable_sort(ranked, std::greater{}, [](const auto& entry) { return entry.first; });
  Group queue;
  for (const auto& [score, step] : ranked) queue.push_back(step);
  return queue;
}

// The most promising group of these steps. Empty if none is worth a build.
// The passes compete with a group each, since a miss is easier to attribute when all of its changes are of one kind.
// Changes of other passes then come along if they are nearly safe.
Group choose_group(const GroupContext& context, const Group& steps) {
  const Tuning& tuning = context.tuning;
  const Group queue = queue_of(context, steps);
  std::map<std::string_view, Group> by_pass;
  for (const ScoredStep* step : queue) by_pass[step->change->pass].push_back(step);

  Draft draft(context.base.kernel, context.base.analysis.removable);
  Group best;
  double best_rank = 0;
  for (const auto& [pass, own] : by_pass) {
    GroupBuilder builder(context, draft);
    for (const ScoredStep* step : own) builder.offer(step);
    const double rank = builder.score() / std::pow(builder.group.size(), tuning.size_penalty);
    if (rank > best_rank) std::tie(best, best_rank) = std::tie(builder.group, rank);
  }
  if (best.empty()) return {};

  GroupBuilder builder(context, draft);
  for (const ScoredStep* step : best) builder.offer(step);
  for (const ScoredStep* step : queue) {
    if (step->change->risk <= passes::Risk::slight) builder.offer(step, tuning.rider_survival);
  }
  return builder.expected_gain() < context.least_gain ? Group{} : builder.group;
}

class GroupProposer {
 public:
  GroupProposer(const Analysed& base, GroupMemory& memory, const Tuning& tuning, bool by_cost, unsigned width)
      : base_(base),
        memory_(memory),
        tuning_(tuning),
        model_(base.kernel, base.analysis, by_cost, memory.evidence, tuning) {
    // A group destroys about 1 / risk_aversion needed tokens on average. Raising risk_aversion makes the groups small
    // enough that `width` of them fit into the kernel.
    tuning_.risk_aversion = std::max(tuning.risk_aversion, width / model_.mean_needs());
    // Near a limit, nearly any cut may bring the cost below the limit, and a few tokens are not worth a slow build.
    least_gain_ = tuning.min_gain * (by_cost ? std::max(1.0, static_cast<double>(base.kernel.tokens.size()) / 100) : 1);

    passes::Draft draft(base.kernel, base.analysis.removable);
    for (const passes::Change& change : base.analysis.changes) {
      if (change.scheduling == Scheduling::probe || (by_cost && change.may_enlarge)) continue;
      for (const CleanUp clean_up : {CleanUp::yes, CleanUp::no}) {
        // Dead code costs a compiler next to nothing.
        if ((by_cost && clean_up == CleanUp::no) || !draft.add(change, clean_up)) break;
        ScoredStep step{{&change, clean_up}, base.key_of({&change, clean_up}), draft.gain()};
        const auto known = memory.known_losses.find(step.key);
        step.lost = model_.lost_in(known != memory.known_losses.end() ? known->second : draft.losses_since({}));
        // Near a limit, a change that saves no token may still lower the cost, and leave less margin for real cuts. So
        // it is tried alone.
        step.goes_alone = change.scheduling != Scheduling::any || (by_cost && step.gain == 0);
        draft.undo({});
        const bool is_twin = !steps_.empty() && steps_.back().change == &change && steps_.back().gain == step.gain;
        if (step.gain < 0 || is_twin) break;
        steps_.push_back(step);
      }
    }
  }

  std::optional<Candidate> operator()() {
    constexpr int max_repairs = 4;  // each takes a few parses
    const passes::Size base_size = size_of(base_.kernel);
    int repairs = 0;
    for (Group group = choose(); !group.empty(); group = choose()) {
      Candidate candidate = combine(group);
      // Beside a large cut, small ones are not worth the parses of a large kernel.
      const double gain = candidate.chance * (static_cast<double>(base_.kernel.tokens.size()) -
                                              static_cast<double>(candidate.kernel.tokens.size()));
      if (std::max(gain, tuning_.smallest_result) < tuning_.min_share_of_round * largest_gain_) break;
      const auto is_new = [&] {
        return size_of(candidate.kernel) < base_size && !memory_.proposed.contains(fingerprint(candidate.kernel));
      };
      bool is_spoilt = is_new() && !is_valid_and_likely(candidate);
      if (is_spoilt && std::ranges::any_of(group, may_be_invalid)) {
        group = valid_part(group);
        if (group.empty()) continue;
        candidate = combine(group);
        is_spoilt = !is_valid_and_likely(candidate);
      }
      if (is_spoilt) {
        const std::size_t spoiler = first_spoiler(group);
        if (!learn_from(*group[spoiler])) left_out_.insert(group[spoiler]->key);
        if (spoiler == 0 || ++repairs < max_repairs) continue;
        group.resize(spoiler);
        candidate = combine(group);
        is_valid_and_likely(candidate);
      }
      if (group.size() == 1) memory_.spent.insert(group.front()->key);
      if (!is_new()) {
        left_out_.insert(group.back()->key);
        continue;
      }
      largest_gain_ = std::max(largest_gain_, gain);
      memory_.proposed.insert(fingerprint(candidate.kernel));
      for (const ScoredStep* step : group) left_out_.insert(step->key);
      touched_.resize(base_.kernel.tokens.size());
      for (const auto [token, risk] : candidate.losses) touched_[token] = true;
      return candidate;
    }
    return std::nullopt;
  }

 private:
  // Once the round's candidates cover the kernel, the next ones may overlap them.
  Group choose() {
    for (const ScoredStep& step : steps_)
      if (step.change->scheduling == Scheduling::first && memory_.tried_first.insert(step.key).second) return {&step};
    const auto is_touched = [&](const passes::Edit& edit) {
      return !touched_.empty() && std::find(touched_.begin() + edit.span.begin, touched_.begin() + edit.span.end,
                                            true) != touched_.begin() + edit.span.end;
    };
    Group open;
    for (const ScoredStep& step : steps_) {
      if (!memory_.invalid.contains(step.key) && !memory_.spent.contains(step.key) && !left_out_.contains(step.key) &&
          std::ranges::none_of(step.change->edits, is_touched))
        open.push_back(&step);
    }
    Group group = choose_group({base_, model_, tuning_, least_gain_}, open);
    if (!group.empty() || touched_.empty()) return group;
    touched_.clear();
    return choose();
  }

  Candidate combine(std::span<const ScoredStep* const> group) const {
    std::vector<Step> steps;
    SampleMask lost;
    for (const ScoredStep* step : group) {
      steps.push_back(*step);
      lost |= step->lost;
    }
    Candidate candidate = base_.apply(steps);
    candidate.chance = chance_of(lost | model_.lost_in(candidate.losses));
    return candidate;
  }

  // A parse may show that it leaves a suspect for the optimiser to drop, which lowers its chance.
  bool is_valid_and_likely(Candidate& candidate) const {
    const double foreseen = candidate.chance;
    if (!base_.validate(candidate)) return false;
    candidate.chance = chance_of(model_.lost_in(candidate.losses));
    return candidate.chance >= tuning_.min_foreseen * foreseen;
  }

  // By bisection, the index of the first step with which the group is no longer valid and likely.
  std::size_t first_spoiler(const Group& group) const {
    std::size_t good = 0;
    for (std::size_t bad = group.size(); good + 1 < bad;) {
      const std::size_t middle = (good + bad) / 2;
      Candidate part = combine(std::span(group).first(middle));
      (is_valid_and_likely(part) ? good : bad) = middle;
    }
    return good;
  }

  // Where many steps are invalid, bisection would spend several parses on each. This takes steps in runs that double
  // after a valid one and shrink after an invalid one.
  Group valid_part(const Group& group) {
    // Together they should take about as long as a build.
    const std::size_t max_parses = std::clamp<std::size_t>(200'000 / base_.kernel.tokens.size(), 8, 40);
    Group valid;
    std::size_t next = 0, run = (group.size() + 3) / 4;
    for (std::size_t parses = 0; next < group.size() && parses < max_parses; ++parses) {
      // Those that came along are not worth a build by themselves.
      if (valid.empty() && group[next]->change->pass != group.front()->change->pass) break;
      run = std::min(run, group.size() - next);
      std::ranges::copy(std::span(group).subspan(next, run), std::back_inserter(valid));
      if (base_.validator(combine(valid))) {
        next += std::exchange(run, 2 * run);
        continue;
      }
      valid.resize(valid.size() - run);
      if (run == 1) memory_.invalid.insert(group[next++]->key);
      run = std::max<std::size_t>(1, run / 4);
    }
    return valid;
  }

  // False if there is nothing wrong with the step by itself.
  bool learn_from(const ScoredStep& spoiler) {
    Candidate alone = combine(Group{&spoiler});
    if (!base_.validate(alone)) return memory_.invalid.insert(spoiler.key).second;
    const SampleMask lost = spoiler.lost | model_.lost_in(alone.losses);
    if (lost == spoiler.lost) return false;
    steps_[&spoiler - steps_.data()].lost = lost;
    memory_.known_losses[spoiler.key] = std::move(alone.losses);
    return true;
  }

  const Analysed& base_;
  GroupMemory& memory_;
  Tuning tuning_;
  SuccessModel model_;
  double least_gain_ = 0;
  std::vector<ScoredStep> steps_;
  std::unordered_set<std::uint64_t> left_out_;  // of this round
  double largest_gain_ = 0;                     // of this round's candidates, in expected tokens
  std::vector<bool> touched_;                   // tokens that this round's candidates lose
};

}  // namespace

Proposer propose_groups(const Analysed& base, GroupMemory& memory, const Tuning& tuning, bool by_cost, unsigned width) {
  return GroupProposer(base, memory, tuning, by_cost, width);
}

}  // namespace clshrink
