#include "reducer/search/speculation.h"

#include <algorithm>
#include <utility>

namespace clshrink {

const std::optional<Candidate>& Lookahead::Turn::propose() {
  if (!std::exchange(is_known, true)) candidate = search.propose();
  return candidate;
}

const std::optional<Candidate>& Lookahead::propose() { return now_->propose(); }

void Lookahead::record(Answer answer) {
  if (!now_->candidate) return;
  if (answer != Answer::other_failure && now_->after(answer)) {
    now_ = std::exchange(now_->after(answer), nullptr);
    return;
  }
  now_->search.record(*now_->candidate, answer);
  now_ = std::make_unique<Turn>(Turn{std::move(now_->search)});
}

Lookahead::Branch Lookahead::likeliest_new_branch(Turn& turn, double chance) {
  // The search picks what looks best, so it hopes for too much, and it is sometimes surer than it should be.
  constexpr double optimism = 0.1, least_doubt = 0.15;
  Branch likeliest;
  if (!turn.candidate) return likeliest;
  const double gain = std::clamp(turn.search.prospect(*turn.candidate) - optimism, least_doubt, 1 - least_doubt);
  for (Branch branch :
       {Branch{&turn, Answer::same_failure, chance * gain}, {&turn, Answer::builds, chance * (1 - gain)}}) {
    if (const auto& next = turn.after(branch.answer)) branch = likeliest_new_branch(*next, branch.chance);
    if (branch.chance > likeliest.chance) likeliest = branch;
  }
  return likeliest;
}

const Candidate* Lookahead::guess() {
  constexpr double least_chance = 0.15;  // each guess costs a build, and a copy of the search
  for (Turn* turn = now_.get();;) {
    if (!turn->is_known) {
      if (const auto& candidate = turn->propose()) return &*candidate;
    }
    const auto [parent, answer, chance] = likeliest_new_branch(*now_, 1);
    if (chance < least_chance || !parent->candidate) return nullptr;
    turn = (parent->after(answer) = std::make_unique<Turn>(Turn{parent->search})).get();
    turn->search.record(*parent->candidate, answer);
  }
}

}  // namespace clshrink
