#include "reducer/engine/search/success_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "passes/edit/roles.h"

namespace clshrink {
namespace {

using passes::Index;
using passes::Risk;
using passes::Span;
using passes::TouchedToken;

// The standard distributions differ between libraries, and a run must repeat anywhere.
class Rng {
 public:
  explicit Rng(unsigned seed) : engine_(seed) {}

  double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  std::size_t below(std::size_t count) { return engine_() % count; }
  // An index between `first` and `last`, by the weights whose running sums are given.
  std::size_t weighted(const std::vector<double>& sums, std::size_t first, std::size_t last) {
    const double base = first == 0 ? 0 : sums[first - 1];
    const double drawn = base + fraction() * (sums[last - 1] - base);
    return std::upper_bound(sums.begin() + static_cast<long>(first), sums.begin() + static_cast<long>(last) - 1,
                            drawn) -
           sums.begin();
  }

 private:
  std::mt19937_64 engine_;
};

// A need is numbered by its token and the least risk that destroys it.
constexpr std::size_t levels = passes::risk_count;
std::size_t number_of(Index token, Risk risk) { return token * levels + static_cast<std::size_t>(risk); }

bool is_essential(std::size_t need) { return static_cast<Risk>(need % levels) <= Risk::moderate; }

class PosteriorSampler {
 public:
  PosteriorSampler(const passes::Kernel& kernel, const std::vector<double>& prior, const Evidence& evidence,
                   const Tuning& tuning)
      : tuning_(tuning), rng_(tuning.seed), roles_(roles_in(kernel)), unknown_needs_(evidence.unknown_needs()) {
    std::vector<double> weights;
    for (Index token = 0; token < kernel.tokens.size(); ++token) {
      for (std::size_t level = 0; level < levels; ++level) {
        const double share = tuning.break_probability[level] - (level == 0 ? 0 : tuning.break_probability[level - 1]);
        weights.push_back(prior[token] * share);
      }
    }
    std::partial_sum(weights.begin(), weights.end(), std::back_inserter(sums_));
    add_constraints(evidence.constraints_for(kernel), weights);
  }

  std::vector<std::size_t> draw() {
    std::vector<std::size_t> sample;
    for (const Suspects& constraint : constraints_) {
      const auto explains = [&](std::size_t need) { return std::ranges::binary_search(constraint.needs, need); };
      if (rng_.fraction() < constraint.trust && std::ranges::none_of(sample, explains))
        sample.push_back(draw_from(constraint, sample));
    }
    // Every sample needs a token that causes the failure itself, and so does not survive being replaced by a value.
    if (std::ranges::none_of(sample, is_essential)) {
      const std::size_t need = sample.empty() ? rng_.weighted(sums_, 0, sums_.size())
                                              : draw_near(sample[rng_.below(sample.size())] / levels);
      sample.push_back(std::min(need, number_of(need / levels, Risk::moderate)));
    }
    for (double left = unknown_needs_ + std::log(1 - rng_.fraction()); left > 0;
         left += std::log(1 - rng_.fraction())) {
      sample.push_back(draw_near(sample[rng_.below(sample.size())] / levels));
    }
    return sample;
  }

 private:
  struct Suspects {
    std::vector<std::size_t> needs;
    std::vector<double> sums;
    double trust = 1;
    double share = 0;  // of the whole prior
  };

  void add_constraints(const std::vector<Constraint>& constraints, const std::vector<double>& weights) {
    // One need that explains several constraints is likelier than one need for each.
    std::vector<double> boosts(weights.size(), 1);
    for (const Constraint& constraint : constraints) {
      Suspects suspects{.trust = constraint.trust};
      for (const auto [token, risk] : constraint.losses) {
        for (std::size_t need = number_of(token, Risk::cosmetic); need <= number_of(token, risk); ++need) {
          suspects.needs.push_back(need);
          suspects.share += weights[need] / sums_.back();
        }
      }
      std::ranges::sort(suspects.needs);
      const double boost = std::pow(suspects.share + 1 - suspects.trust, -tuning_.shared_cause);
      // The cap only keeps the sums exact.
      for (const std::size_t need : suspects.needs) boosts[need] = std::min(boosts[need] * boost, 1e12);
      constraints_.push_back(std::move(suspects));
    }
    for (Suspects& constraint : constraints_) {
      double sum = 0;
      for (const std::size_t need : constraint.needs) constraint.sums.push_back(sum += weights[need] * boosts[need]);
    }
    // A narrow constraint often explains a wide one too.
    std::ranges::stable_sort(constraints_, {}, &Suspects::share);
  }

  // Needs come in clusters: most lie in a function that has one.
  std::size_t draw_near(Index token) {
    Span near = roles_[token].declaration;
    if (rng_.fraction() < tuning_.far_needs / (1 + unknown_needs_)) near = {0, static_cast<Index>(roles_.size())};
    return rng_.weighted(sums_, near.begin * levels, near.end * levels);
  }

  // A need in a function that has one is preferred, by drawing again.
  std::size_t draw_from(const Suspects& constraint, const std::vector<std::size_t>& sample) {
    while (true) {
      const std::size_t need = constraint.needs[rng_.weighted(constraint.sums, 0, constraint.sums.size())];
      const auto is_near = [&](std::size_t other) {
        return roles_[other / levels].declaration == roles_[need / levels].declaration;
      };
      if (sample.empty() || std::ranges::any_of(sample, is_near) || rng_.fraction() < tuning_.far_needs) return need;
    }
  }

  const Tuning& tuning_;
  Rng rng_;
  std::vector<passes::Role> roles_;
  double unknown_needs_;
  std::vector<double> sums_;
  std::vector<Suspects> constraints_;
};

// For each token, its relative chance of being needed.
std::vector<double> prior_of(const passes::Kernel& kernel, const passes::Analysis& analysis, bool by_cost,
                             const Tuning& tuning) {
  const std::vector<passes::Role> roles = roles_in(kernel);
  // What a body calls, and the words of control flow, are what the compiler has to deal with.
  const auto acts = [&](std::size_t at) { return roles[at].is_in_body && roles[at].is_before_parenthesis; };
  std::unordered_map<std::string_view, double> counts;
  for (std::size_t at = 0; at < roles.size(); ++at) {
    if (acts(at)) ++counts[kernel.tokens[at].text];
  }
  std::vector<double> prior;
  for (std::size_t at = 0; at < roles.size(); ++at) {
    const std::string& text = kernel.tokens[at].text;
    const bool is_filler = !roles[at].is_in_body || text.find_first_of("(){};,]") == 0;
    prior.push_back(is_filler ? tuning.filler_weight : acts(at) ? 1 + tuning.call_weight / std::sqrt(counts[text]) : 1);
  }
  // For a failure of cost, add each token's estimated compile work, scaled to the same total as the weights above.
  const double scale =
      std::reduce(prior.begin(), prior.end()) / std::reduce(analysis.work.begin(), analysis.work.end(), 1.0);
  for (std::size_t token = 0; by_cost && token < analysis.work.size(); ++token)
    prior[token] += tuning.work_weight * scale * analysis.work[token];
  return prior;
}

}  // namespace

SuccessModel::SuccessModel(const passes::Kernel& kernel, const passes::Analysis& analysis, bool by_cost,
                           const Evidence& evidence, const Tuning& tuning)
    : first_(kernel.tokens.size() + 1) {
  if (kernel.tokens.empty()) return;
  PosteriorSampler sampler(kernel, prior_of(kernel, analysis, by_cost, tuning), evidence, tuning);
  for (std::uint16_t sample = 0; sample < SampleMask().size(); ++sample) {
    for (const std::size_t need : sampler.draw()) {
      needs_.push_back({static_cast<Index>(need / levels), sample, static_cast<Risk>(need % levels)});
      ++first_[need / levels + 1];
    }
  }
  std::ranges::sort(needs_, {}, &Need::token);
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
}

SampleMask SuccessModel::lost_in(std::span<const TouchedToken> losses) const {
  SampleMask lost;
  for (const auto [token, risk] : losses) {
    for (Index need = first_[token]; need < first_[token + 1]; ++need) {
      if (needs_[need].risk <= risk) lost.set(needs_[need].sample);
    }
  }
  return lost;
}

}  // namespace clshrink
