#include "reducer/search/evidence.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "reducer/search/hints.h"

namespace clshrink {

using passes::Index;
using passes::Kernel;
using passes::Risk;
using passes::TouchedToken;

namespace {

constexpr double trust_in_a_hint = 0.8;
constexpr double learning_rate = 0.35;
constexpr double max_decay = 0.25;   // of the trust in a miss, as the kernel shrinks to nothing
constexpr double stale_size = 1.15;  // times the best kernel's

}  // namespace

double break_probability(Risk risk) {
  constexpr std::array<double, passes::risk_count> shares{0.01, 0.08, 0.35, 0.8, 1};
  return shares[static_cast<std::size_t>(risk)];
}

void Evidence::add_miss(const Kernel& kernel, std::span<const TouchedToken> losses, double trust) {
  std::unordered_map<Index, Risk> harshest;
  for (const auto [token, risk] : losses) {
    Risk& known = harshest[kernel.tokens[token].id];
    known = std::max(known, risk);
  }
  Miss miss{.kernel_tokens = kernel.tokens.size(), .trust = trust};
  for (const auto& [id, risk] : harshest) miss.losses.push_back({id, risk});
  std::ranges::sort(miss.losses, {}, &TouchedToken::token);
  misses_.push_back(std::move(miss));
}

void Evidence::add_success(const Kernel& kernel, std::span<const TouchedToken> losses) {
  for (const auto [token, risk] : losses) {
    Risk& known = cleared_[kernel.tokens[token].id];
    known = std::max(known, risk);
  }
}

void Evidence::add_hints(const Kernel& kernel, const std::string& message) {
  for (const std::set<std::string>& names : hinted_names(kernel, message)) {
    Miss hint{.trust = trust_in_a_hint};
    int depth = 0;
    bool in_named_function = false;
    for (const passes::Token& token : kernel.tokens) {
      const bool is_named = names.contains(token.text);
      if (is_named && depth == 0) in_named_function = true;
      if (depth > 0 && (is_named || in_named_function)) hint.losses.push_back({token.id, Risk::moderate});
      depth += static_cast<int>(token.text == "{") - static_cast<int>(token.text == "}");
      if (depth == 0 && (token.text == "}" || token.text == ";")) in_named_function = false;
    }
    misses_.push_back(std::move(hint));
  }
}

void Evidence::calibrate(double chance, bool reproduced) {
  unknown_needs_ *= std::exp(learning_rate * (chance - (reproduced ? 1 : 0)));
  unknown_needs_ = std::clamp(unknown_needs_, 0.3, 200.0);
}

bool Evidence::forget_stale(const Kernel& kernel) {
  const auto is_stale = [&](const Miss& miss) {
    return static_cast<double>(miss.kernel_tokens) > stale_size * static_cast<double>(kernel.tokens.size());
  };
  return std::erase_if(misses_, is_stale) > 0;
}

bool Evidence::is_cleared(const passes::Token& token, Risk risk) const {
  const auto known = cleared_.find(token.id);
  return known != cleared_.end() && known->second >= risk;
}

std::vector<Constraint> Evidence::constraints_for(const Kernel& kernel) const {
  std::vector<Index> index_of(kernel.next_id, passes::Span::nowhere);
  for (Index index = 0; index < kernel.tokens.size(); ++index) index_of[kernel.tokens[index].id] = index;

  std::vector<Constraint> constraints;
  for (const Miss& miss : misses_) {
    Constraint constraint;
    double here = 0;
    double gone = 0;  // the cause may lie in tokens that a gentler change has since replaced
    for (const auto [id, risk] : miss.losses) {
      if (id < index_of.size() && index_of[id] != passes::Span::nowhere) {
        constraint.losses.push_back({index_of[id], risk});
        here += break_probability(risk);
      } else if (const auto known = cleared_.find(id); known != cleared_.end()) {
        gone += std::max(0.0, break_probability(risk) - break_probability(known->second));
      }
    }
    if (constraint.losses.empty()) continue;
    // Code may have been needed only for the sake of other code, which has gone since.
    const double left = miss.kernel_tokens == 0
                            ? 1
                            : static_cast<double>(kernel.tokens.size()) / static_cast<double>(miss.kernel_tokens);
    constraint.trust = miss.trust * (1 - max_decay * (1 - std::min(left, 1.0))) * here / (here + 0.5 * gone);
    constraints.push_back(std::move(constraint));
  }
  return constraints;
}

}  // namespace clshrink
