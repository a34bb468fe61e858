#include "reducer/search/candidate.h"

#include <unordered_set>

namespace clshrink {

Candidate combine(const Outlook& outlook, std::span<const Option* const> batch) {
  passes::Draft draft(outlook.kernel, outlook.analysis.dependents);
  Worlds lost;
  for (const Option* option : batch) {
    draft.add(*option->change, option->clean_up);
    lost |= option->lost;
  }
  const auto losses = draft.losses_since({});
  lost |= outlook.odds.lost_in(losses);
  return {draft.apply(), batch.front()->change->pass, chance_of(lost), {losses.begin(), losses.end()}};
}

bool inspect(const Outlook& outlook, const Inspector& inspector, Candidate& candidate) {
  const std::optional<IdleCode> idle = inspector(candidate.kernel);
  if (!idle) return false;
  const auto& tokens = outlook.kernel.tokens;
  std::unordered_set<passes::Index> newly_idle;  // by id
  for (const auto [begin, end] : *idle) {
    for (passes::Index token = begin; token < end; ++token) newly_idle.insert(candidate.kernel.tokens[token].id);
  }
  for (const auto [begin, end] : outlook.analysis.idle_code) {
    for (passes::Index token = begin; token < end; ++token) newly_idle.erase(tokens[token].id);
  }
  for (passes::Index token = 0; token < tokens.size(); ++token) {
    if (newly_idle.contains(tokens[token].id)) candidate.losses.push_back({token, passes::Risk::high});
  }
  candidate.chance = chance_of(outlook.odds.lost_in(candidate.losses));
  return true;
}

bool is_sound(const Outlook& outlook, const Inspector& inspector, Candidate& candidate) {
  constexpr double least_share = 0.75;
  const double foreseen = candidate.chance;
  return inspect(outlook, inspector, candidate) && candidate.chance >= least_share * foreseen;
}

std::size_t first_unsound(const Outlook& outlook, const Inspector& inspector, const Batch& batch) {
  std::size_t sound = 0;
  for (std::size_t unsound = batch.size(); sound + 1 < unsound;) {
    const std::size_t middle = (sound + unsound) / 2;
    Candidate part = combine(outlook, std::span(batch).first(middle));
    (is_sound(outlook, inspector, part) ? sound : unsound) = middle;
  }
  return sound;
}

}  // namespace clshrink
