#include "reducer/search/candidate.h"

#include <unordered_set>

namespace clshrink {

Candidate combine(const SearchContext& context, std::span<const ScoredChange* const> group) {
  passes::Draft draft(context.kernel, context.analysis.removable);
  SampleMask lost;
  for (const ScoredChange* option : group) {
    draft.add(*option->change, option->clean_up);
    lost |= option->lost;
  }
  const auto losses = draft.losses_since({});
  lost |= context.model.lost_in(losses);
  return {draft.apply(), group.front()->change->pass, group.size(), chance_of(lost), {losses.begin(), losses.end()}};
}

bool validate(const SearchContext& context, const Validator& validator, Candidate& candidate) {
  const std::optional<DroppedCode> dropped = validator(candidate);
  if (!dropped) return false;
  const auto& tokens = context.kernel.tokens;
  std::unordered_set<passes::Index> newly_dropped;  // by id
  for (const auto [begin, end] : *dropped) {
    for (passes::Index token = begin; token < end; ++token) newly_dropped.insert(candidate.kernel.tokens[token].id);
  }
  for (const auto [begin, end] : context.analysis.optimised_away) {
    for (passes::Index token = begin; token < end; ++token) newly_dropped.erase(tokens[token].id);
  }
  for (passes::Index token = 0; token < tokens.size(); ++token) {
    if (newly_dropped.contains(tokens[token].id)) candidate.losses.push_back({token, passes::Risk::high});
  }
  candidate.chance = chance_of(context.model.lost_in(candidate.losses));
  return true;
}

bool is_valid_and_likely(const SearchContext& context, const Validator& validator, Candidate& candidate) {
  constexpr double min_share = 0.75;
  const double foreseen = candidate.chance;
  return validate(context, validator, candidate) && candidate.chance >= min_share * foreseen;
}

std::size_t first_spoiler(const SearchContext& context, const Validator& validator, const ChangeSet& group) {
  std::size_t good = 0;
  for (std::size_t bad = group.size(); good + 1 < bad;) {
    const std::size_t middle = (good + bad) / 2;
    Candidate part = combine(context, std::span(group).first(middle));
    (is_valid_and_likely(context, validator, part) ? good : bad) = middle;
  }
  return good;
}

}  // namespace clshrink
