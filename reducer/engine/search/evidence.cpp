#include "reducer/engine/search/evidence.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "passes/edit/roles.h"

namespace clshrink {

using passes::Index;
using passes::Kernel;
using passes::Risk;

Evidence::Evidence(const Kernel& kernel, const std::string& hints, const Tuning& tuning)
    : tuning_(tuning), unknown_needs_(tuning.first_unknown_needs) {
  const std::vector<passes::Role> roles = roles_in(kernel);
  for (const std::set<std::string>& names : hinted_names(kernel, hints)) {
    Constraint& hint = misses_.emplace_back(Constraint{.trust = tuning.trust_in_a_hint});
    passes::Span named_function;
    for (Index token = 0; token < roles.size(); ++token) {
      const bool is_named = names.contains(kernel.tokens[token].text);
      if (is_named && !roles[token].is_in_body) named_function = roles[token].declaration;
      if (roles[token].is_in_body && (is_named || roles[token].declaration == named_function))
        hint.losses.push_back({kernel.tokens[token].id, Risk::moderate});
    }
  }
}

void Evidence::add(const Kernel& kernel, std::span<const passes::TouchedToken> losses, double chance, bool is_success) {
  if (losses.empty()) return;
  unknown_needs_ *= std::exp(tuning_.learning_rate * (chance - (is_success ? 1 : 0)));
  unknown_needs_ = std::min(unknown_needs_, static_cast<double>(kernel.tokens.size()));

  std::map<Index, Risk> harshest;
  for (const auto [token, risk] : losses) {
    const Index id = kernel.tokens[token].id;
    Risk& known = is_success ? cleared_[id] : harshest[id];
    known = std::max(known, risk);
  }
  if (is_success) return;
  Constraint& miss = misses_.emplace_back(Constraint{.trust = tuning_.trust_in_a_miss});
  for (const auto& [id, risk] : harshest) miss.losses.push_back({id, risk});
}

std::vector<Constraint> Evidence::constraints_for(const Kernel& kernel) const {
  std::vector<Index> index_of(kernel.next_id, passes::Span::nowhere);
  for (Index index = 0; index < kernel.tokens.size(); ++index) index_of[kernel.tokens[index].id] = index;
  const auto breaks = [&](Risk risk) { return tuning_.break_probability[static_cast<std::size_t>(risk)]; };

  std::vector<Constraint> constraints;
  for (const Constraint& miss : misses_) {
    Constraint constraint;
    double here = 0;
    double gone = 0;  // the cause may lie in tokens that a gentler change has since replaced
    for (const auto [id, risk] : miss.losses) {
      if (id < index_of.size() && index_of[id] != passes::Span::nowhere) {
        constraint.losses.push_back({index_of[id], risk});
        here += breaks(risk);
      } else if (const auto known = cleared_.find(id); known != cleared_.end()) {
        gone += std::max(0.0, breaks(risk) - breaks(known->second));
      }
    }
    if (constraint.losses.empty()) continue;
    constraint.trust = miss.trust * here / (here + gone);
    constraints.push_back(std::move(constraint));
  }
  return constraints;
}

}  // namespace clshrink
