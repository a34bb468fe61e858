// Failures that are planted at random in a real kernel.
#pragma once

#include <algorithm>
#include <random>
#include <set>

#include "passes/edit/roles.h"
#include "test/simulator/simulation.h"

namespace clshrink::test {

// A token counts only while an optimiser would keep it.
class PlantedFailure {
 public:
  enum class Kind : std::uint8_t {
    built_in,     // any call of one function, which the message names in half of the cases
    cluster,      // two to four tokens in a few statements
    scattered,    // three to five tokens anywhere
    count,        // three of six tokens
    alternative,  // one token, and either of two others
    noisy,        // a cluster, but one candidate in ten misses anyway
  };
  static constexpr unsigned kinds = 6;

  PlantedFailure(const passes::Kernel& kernel, unsigned seed, passes::Dialect dialect = {})
      : kind_(static_cast<Kind>(seed % kinds)), random_(seed), dialect_(std::move(dialect)) {
    const std::vector<passes::Index> sites = sites_in(kernel);
    const passes::Index first = sites.at(below(sites.size()));
    std::vector<passes::Index> near, calls;
    for (const passes::Index site : sites) {
      if (site + 60 > first && site < first + 60) near.push_back(site);
      if (kernel.tokens[site].text.size() > 2 && kernel.tokens[site + 1].text == "(") calls.push_back(site);
    }
    const auto pick = [&](const std::vector<passes::Index>& from, std::size_t count) {
      std::vector<passes::Index> ids;
      std::ranges::sample(from, std::back_inserter(ids), static_cast<long>(count), random_);
      for (passes::Index& id : ids) id = kernel.tokens[id].id;
      return std::set(ids.begin(), ids.end());
    };
    if (kind_ == Kind::built_in && !calls.empty()) {
      name_ = kernel.tokens[calls[below(calls.size())]].text;
      if (below(2) == 0) hints = "Cannot select: " + name_;
    } else if (kind_ == Kind::count || kind_ == Kind::alternative) {
      needs_.push_back({pick(near, kind_ == Kind::count ? 6 : 2), kind_ == Kind::count ? 3U : 1U});
      needs_.back().count = std::min(needs_.back().count, needs_.back().ids.size());
      needs_.push_back({{kernel.tokens[first].id}, 1});
    } else {
      const auto ids = kind_ == Kind::scattered ? pick(sites, 3 + below(3)) : pick(near, 2 + below(3));
      needs_.push_back({ids, ids.size()});
    }
  }

  bool operator()(const passes::Kernel& kernel) const {
    if (kind_ == Kind::noisy && (fingerprint(kernel) >> 20) % 10 == 0) return false;
    std::vector<bool> is_live(kernel.tokens.size(), true);
    if (!is_met(kernel, is_live)) return false;
    mark_dropped(kernel, is_live);
    return is_met(kernel, is_live);
  }

  std::string hints;

 private:
  struct Need {
    std::set<passes::Index> ids;
    std::size_t count;
  };

  std::size_t below(std::size_t count) { return random_() % count; }

  void mark_dropped(const passes::Kernel& kernel, std::vector<bool>& is_live) const {
    for (const auto [begin, end] : validate(passes::Validate{render(kernel), dialect_}).optimised_away)
      std::fill(is_live.begin() + begin, is_live.begin() + end, false);
  }

  // Calls, control flow and operators.
  std::vector<passes::Index> sites_in(const passes::Kernel& kernel) const {
    static const std::set<std::string> operators{"+", "-", "/", "%", "<", ">", "<<", ">>", "==", "+=", "?", "[", "&&"};
    std::vector<bool> is_live(kernel.tokens.size(), true);
    mark_dropped(kernel, is_live);
    const std::vector<passes::Role> roles = roles_in(kernel);
    std::vector<passes::Index> sites;
    for (passes::Index at = 0; at < roles.size(); ++at) {
      if (is_live[at] && roles[at].is_in_body &&
          (roles[at].is_before_parenthesis || operators.contains(kernel.tokens[at].text)))
        sites.push_back(at);
    }
    return sites;
  }

  bool is_met(const passes::Kernel& kernel, const std::vector<bool>& is_live) const {
    const auto count = [&](const auto& is_wanted) {
      return static_cast<std::size_t>(std::ranges::count_if(kernel.tokens, [&](const passes::Token& token) {
        return is_live[&token - kernel.tokens.data()] && is_wanted(token);
      }));
    };
    if (!name_.empty()) return count([&](const passes::Token& token) { return token.text == name_; }) > 0;
    return std::ranges::all_of(needs_, [&](const Need& need) {
      return count([&](const passes::Token& token) { return need.ids.contains(token.id); }) >= need.count;
    });
  }

  Kind kind_;
  std::mt19937 random_;
  passes::Dialect dialect_;
  std::string name_;
  std::vector<Need> needs_;
};

}  // namespace clshrink::test
