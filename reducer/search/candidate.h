// Makes a candidate of a group, and looks at it before it costs a build.
#pragma once

#include <functional>
#include <optional>

#include "reducer/search/grouping.h"

namespace clshrink {

struct Candidate {
  passes::Kernel kernel;
  std::string pass;  // of the change that gains most
  std::size_t changes = 1;
double chance = 0;
  std::vector<passes::TouchedToken> losses;  // none for a probe, whose answer says nothing of any token
};

using DroppedCode = std::vector<passes::Span>;
// Nothing if its kernel is not valid.
using Validator = std::function<std::optional<DroppedCode>(const Candidate&)>;

Candidate combine(const SearchContext& context, std::span<const ScoredChange* const> group);

// False if it is not valid. Otherwise the code that it newly leaves for the optimiser to drop joins its losses, and
// lowers its chance.
bool validate(const SearchContext& context, const Validator& validator, Candidate& candidate);

// True if it is valid, and nearly as likely to fail as it looked.
bool is_valid_and_likely(const SearchContext& context, const Validator& validator, Candidate& candidate);

// By bisection, the index of the first change with which the group is no longer valid and likely.
std::size_t first_spoiler(const SearchContext& context, const Validator& validator, const ChangeSet& group);

}  // namespace clshrink
