#include "reducer/search/speculation.h"

#include <algorithm>
#include <utility>

namespace clshrink {

const std::optional<Candidate>& Speculation::Node::propose() {
  if (!std::exchange(is_known, true)) candidate = search.propose();
  return candidate;
}

const std::optional<Candidate>& Speculation::propose() { return now_->propose(); }

void Speculation::record(TestResult answer) {
  if (!now_->candidate) return;
  if (answer != TestResult::other_failure && now_->after(answer)) {
    now_ = std::exchange(now_->after(answer), nullptr);
    return;
  }
  now_->search.record(*now_->candidate, answer);
  now_ = std::make_unique<Node>(Node{std::move(now_->search)});
}

Speculation::Branch Speculation::likeliest_new_branch(Node& node, double chance) {
  // The search picks what looks best, so it hopes for too much, and it is sometimes surer than it should be.
  constexpr double optimism = 0.1, min_probability = 0.15;
  Branch likeliest;
  if (!node.candidate) return likeliest;
  const double gain =
      std::clamp(node.search.success_probability(*node.candidate) - optimism, min_probability, 1 - min_probability);
  for (Branch branch :
       {Branch{&node, TestResult::same_failure, chance * gain}, {&node, TestResult::builds, chance * (1 - gain)}}) {
    if (const auto& next = node.after(branch.answer)) branch = likeliest_new_branch(*next, branch.chance);
    if (branch.chance > likeliest.chance) likeliest = branch;
  }
  return likeliest;
}

const Candidate* Speculation::guess() {
  constexpr double min_chance = 0.15;  // each guess costs a build, and a copy of the search
  for (Node* node = now_.get();;) {
    if (!node->is_known) {
      if (const auto& candidate = node->propose()) return &*candidate;
    }
    const auto [parent, answer, chance] = likeliest_new_branch(*now_, 1);
    if (chance < min_chance || !parent->candidate) return nullptr;
    node = (parent->after(answer) = std::make_unique<Node>(Node{parent->search})).get();
    node->search.record(*parent->candidate, answer);
  }
}

}  // namespace clshrink
