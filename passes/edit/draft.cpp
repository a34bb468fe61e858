#include "passes/edit/draft.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace clshrink::passes {
namespace {

constexpr Index nobody = Span::nowhere;

}  // namespace

Draft::Draft(const Kernel& kernel, const std::vector<RemovableWhenUnused>& removable)
    : kernel_(kernel),
      dependents_(removable),
      first_dependent_(kernel.tokens.size() + 2),
      owner_(kernel.tokens.size(), nobody),
      pinned_(kernel.tokens.size()) {
  for (const RemovableWhenUnused& dependent : removable) {
    live_uses_.push_back(static_cast<int>(dependent.uses.size()));
    for (const Index use : dependent.uses) ++first_dependent_[use + 2];
  }
  std::partial_sum(first_dependent_.begin(), first_dependent_.end(), first_dependent_.begin());
  dependent_list_.resize(first_dependent_.back());
  for (Index dependent = 0; dependent < removable.size(); ++dependent) {
    for (const Index use : removable[dependent].uses) dependent_list_[first_dependent_[use + 1]++] = dependent;
  }
}

bool Draft::add(const Change& change, CleanUp clean_up) {
  const Mark start = mark();
  const bool needs_met = std::ranges::all_of(change.needs, [&](Index token) { return owner_[token] == nobody; });
  if (!needs_met || !add_all(change.edits, change.risk)) return false;
  for (const Index token : change.needs) {
    ++pinned_[token];
    pins_.push_back(token);
  }

  const Mark before_clean_up = mark();
  remove_dead_code(start.counts);
  if (clean_up == CleanUp::no) {
    // The dead code stays in the text, but the compiler may well drop it.
    std::vector<TouchedToken> orphans(losses_.begin() + static_cast<long>(before_clean_up.losses), losses_.end());
    undo(before_clean_up);
    losses_.insert(losses_.end(), orphans.begin(), orphans.end());
  }
  const Risk most = clean_up == CleanUp::no ? Risk::moderate : std::max(change.risk, Risk::moderate);
  for (TouchedToken& loss : std::span(losses_).subspan(before_clean_up.losses)) loss.risk = std::min(loss.risk, most);
  return true;
}

void Draft::remove_dead_code(std::size_t first_count) {
  // Each removal appends steps of its own, so this runs until nothing more dies.
  for (std::size_t step = first_count; step < count_steps_.size(); ++step) {
    const Index dependent = count_steps_[step].first;
    if (live_uses_[dependent] != 0) continue;
    constexpr int done = 1 << 24;
    live_uses_[dependent] += done;
    count_steps_.emplace_back(dependent, done);
    add_all(dependents_[dependent].edits, dependents_[dependent].risk);
  }
}

bool Draft::add_all(const std::vector<Edit>& edits, Risk risk) {
  const Mark start = mark();
  const auto copies_removed_code = [&](const Insertion& piece) {
    return piece.copy.valid() && std::any_of(owner_.begin() + piece.copy.begin, owner_.begin() + piece.copy.end,
                                             [](Index owner) { return owner != nobody; });
  };
  for (const Edit& edit : edits) {
    if (std::ranges::any_of(edit.pieces, copies_removed_code)) return false;
  }
  if (std::ranges::all_of(edits, [&](const Edit& edit) { return add(edit, risk); })) return true;
  undo(start);
  return false;
}

bool Draft::add(const Edit& edit, Risk risk) {
  if (is_swallowed(edit)) return true;
  if (!can_remove(edit.span)) return false;
  edits_.push_back(&edit);
  count_pieces(edit);
  for (Index token = edit.span.begin; token < edit.span.end; ++token) remove(token, risk);
  return true;
}

Span Draft::removed_with(Index token) const {
  return token < owner_.size() && owner_[token] != nobody ? edits_[owner_[token]]->span : Span{};
}

bool Draft::is_swallowed(const Edit& edit) const {
  const Span outer = removed_with(edit.span.begin);
  if (edit.span.size() > 0) return outer.holds(edit.span);
  // Two changes may bring the same repair, such as the same new parameter.
  return (outer.valid() && outer.begin < edit.span.begin) ||
         std::ranges::any_of(edits_, [&](const Edit* other) { return *other == edit; });
}

bool Draft::can_remove(Span span) const {
  const auto& tokens = kernel_.tokens;
  if (span.size() == 0) {
    return span.begin == 0 || span.begin == tokens.size() || !tokens[span.begin - 1].kept || !tokens[span.begin].kept;
  }
  for (const Span neighbour : {removed_with(span.begin), removed_with(span.end - 1)}) {
    if (neighbour.valid() && !span.holds(neighbour)) return false;
  }
  for (Index token = span.begin; token < span.end; ++token) {
    if (tokens[token].kept || pinned_[token] > 0) return false;
  }
  return true;
}

void Draft::count_pieces(const Edit& edit) {
  for (const Insertion& piece : edit.pieces) {
    if (!piece.copy.valid()) gain_ -= 1 + std::ranges::count(piece.text, ' ') - std::ranges::count(piece.text, '@');
    for (Index token = piece.copy.begin; token < piece.copy.end; ++token) {
      gain_ -= static_cast<long>(token_count(kernel_.tokens[token]));
      count_uses(token, +1);
    }
  }
}

void Draft::remove(Index token, Risk risk) {
  const Index old_owner = std::exchange(owner_[token], static_cast<Index>(edits_.size() - 1));
  old_owners_.emplace_back(token, old_owner);
  losses_.push_back({token, risk});
  if (old_owner != nobody) return;
  gain_ += static_cast<long>(token_count(kernel_.tokens[token]));
  count_uses(token, -1);
}

void Draft::count_uses(Index token, int step) {
  for (Index entry = first_dependent_[token]; entry < first_dependent_[token + 1]; ++entry) {
    live_uses_[dependent_list_[entry]] += step;
    count_steps_.emplace_back(dependent_list_[entry], step);
  }
}

Draft::Mark Draft::mark() const {
  return {edits_.size(), old_owners_.size(), count_steps_.size(), pins_.size(), losses_.size(), gain_};
}

void Draft::undo(const Mark& mark) {
  for (; old_owners_.size() > mark.owners; old_owners_.pop_back()) {
    owner_[old_owners_.back().first] = old_owners_.back().second;
  }
  for (; count_steps_.size() > mark.counts; count_steps_.pop_back()) {
    live_uses_[count_steps_.back().first] -= count_steps_.back().second;
  }
  for (; pins_.size() > mark.pins; pins_.pop_back()) --pinned_[pins_.back()];
  edits_.resize(mark.edits);
  losses_.resize(mark.losses);
  gain_ = mark.gain;
}

std::span<const TouchedToken> Draft::losses_since(const Mark& mark) const {
  return std::span(losses_).subspan(mark.losses);
}

Kernel Draft::apply() const { return apply_edits(kernel_, edits_); }

}  // namespace clshrink::passes
