#include "reducer/search/success_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace clshrink {
namespace {

using passes::Index;
using passes::Risk;
using passes::Span;
using passes::TouchedToken;

// The standard distributions differ between libraries, and a run must repeat anywhere.
class Rng {
 public:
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

// For each token, the top-level declaration that holds it.
std::vector<Span> regions_of(const passes::Kernel& kernel) {
  std::vector<Span> regions(kernel.tokens.size());
  Index begin = 0;
  int depth = 0;
  for (Index token = 0; token < regions.size(); ++token) {
    const std::string& text = kernel.tokens[token].text;
    depth += static_cast<int>(text == "{") - static_cast<int>(text == "}");
    if (token + 1 < regions.size() && (depth > 0 || (text != "}" && text != ";"))) continue;
    std::fill(regions.begin() + begin, regions.begin() + token + 1, Span{begin, token + 1});
    begin = token + 1;
  }
  return regions;
}

class PosteriorSampler {
 public:
  PosteriorSampler(const passes::Kernel& kernel, const std::vector<float>& prior, const Evidence& evidence)
      : regions_(regions_of(kernel)), unknown_needs_(evidence.unknown_needs()) {
    std::vector<float> weights;
    for (Index token = 0; token < kernel.tokens.size(); ++token) {
      for (std::size_t level = 0; level < levels; ++level) {
        const auto risk = static_cast<Risk>(level);
        const double share =
            break_probability(risk) - (level == 0 ? 0 : break_probability(static_cast<Risk>(level - 1)));
        weights.push_back(
            static_cast<float>(prior[token] * share * (evidence.is_cleared(kernel.tokens[token], risk) ? 0.05 : 1)));
        sums_.push_back((sums_.empty() ? 0 : sums_.back()) + weights.back());
      }
    }
    add_constraints(evidence.constraints_for(kernel), weights);
  }

  std::vector<std::size_t> draw() {
    std::vector<std::size_t> sample;
    for (const Suspects& constraint : constraints_) {
      const auto explains = [&](std::size_t need) { return std::ranges::binary_search(constraint.needs, need); };
      if (rng_.fraction() < constraint.trust && std::ranges::none_of(sample, explains))
        sample.push_back(draw_from(constraint, sample));
    }
    // Some construct is the cause itself, and no value can stand in for it.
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

  void add_constraints(const std::vector<Constraint>& constraints, const std::vector<float>& weights) {
    // One need that explains several constraints is likelier than one need for each.
    std::vector<float> boosts(weights.size(), 1);
    const auto boost_of = [](const Suspects& constraint) {
      return static_cast<float>(std::pow(1 / std::max(constraint.share + 1 - constraint.trust, 0.02), 0.6));
    };
    for (const Constraint& constraint : constraints) {
      Suspects suspects{.trust = constraint.trust};
      for (const auto [token, risk] : constraint.losses) {
        for (std::size_t need = number_of(token, Risk::cosmetic); need <= number_of(token, risk); ++need) {
          suspects.needs.push_back(need);
          suspects.share += weights[need] / sums_.back();
        }
      }
      std::ranges::sort(suspects.needs);
      const float boost = boost_of(suspects);
      for (const std::size_t need : suspects.needs) boosts[need] = std::min(boosts[need] * boost, 1e12F);
      constraints_.push_back(std::move(suspects));
    }
    for (Suspects& constraint : constraints_) {
      double sum = 0;
      for (const std::size_t need : constraint.needs) constraint.sums.push_back(sum += weights[need] * boosts[need]);
    }
    // A narrow constraint often explains a wide one too.
    std::ranges::stable_sort(constraints_, {}, &Suspects::share);
  }

  // Needs come in clusters: most lie in a function that has one, and many in the next few statements.
  std::size_t draw_near(Index token) {
    constexpr Index reach = 30;
    constexpr double close_share = 0.5;
    constexpr double far_needs = 0.25;  // in all, however many are near
    Span near = regions_[token];
    const double drawn = rng_.fraction();
    if (drawn < close_share) near = {std::max(near.begin + reach, token) - reach, std::min(near.end, token + reach)};
    if (drawn > 1 - far_needs / (1 + unknown_needs_)) near = {0, static_cast<Index>(regions_.size())};
    return rng_.weighted(sums_, near.begin * levels, near.end * levels);
  }

  std::size_t draw_from(const Suspects& constraint, const std::vector<std::size_t>& sample) {
    constexpr int tries_for_a_near_one = 5;
    std::size_t need = 0;
    for (int attempt = 0; attempt < tries_for_a_near_one; ++attempt) {
      need = constraint.needs[rng_.weighted(constraint.sums, 0, constraint.sums.size())];
      const auto is_near = [&](std::size_t other) { return regions_[other / levels] == regions_[need / levels]; };
      if (sample.empty() || std::ranges::any_of(sample, is_near)) break;
    }
    return need;
  }

  Rng rng_;
  std::vector<Span> regions_;
  double unknown_needs_;
  std::vector<double> sums_;
  std::vector<Suspects> constraints_;
};

}  // namespace

SuccessModel::SuccessModel(const passes::Kernel& kernel, const std::vector<float>& prior, const Evidence& evidence)
    : first_(kernel.tokens.size() + 1) {
  if (kernel.tokens.empty()) return;
  PosteriorSampler sampler(kernel, prior, evidence);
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

std::vector<float> prior_by_rarity(const passes::Kernel& kernel) {
  const auto& tokens = kernel.tokens;
  // What a body calls, and the words of control flow, are what the compiler has to deal with.
  std::vector<bool> acts(tokens.size());
  std::unordered_map<std::string_view, float> counts;
  int depth = 0;
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    const std::string& text = tokens[at].text;
    depth += static_cast<int>(text == "{") - static_cast<int>(text == "}");
    acts[at] = depth > 0 &&
               ((passes::is_word(text) && tokens[at + 1].text == "(") || text == "goto" || text == "?" || text == "^");
    if (acts[at]) ++counts[text];
  }
  std::vector<float> prior;
  depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string& text = tokens[at].text;
    depth += static_cast<int>(text == "{") - static_cast<int>(text == "}");
    const bool is_punctuation = text.size() == 1 && text.find_first_of("(){};,]") == 0;
    float weight = is_punctuation ? 0.3F : depth == 0 ? 0.5F : 1;
    if (acts[at]) weight += 3 + 6 / counts[text];
    prior.push_back(weight);
  }
  return prior;
}

std::vector<float> prior_by_work(const passes::Kernel& kernel, const std::vector<float>& work) {
  std::vector<float> prior = prior_by_rarity(kernel);
  const double scale =
      0.7 * std::accumulate(prior.begin(), prior.end(), 0.0) / std::accumulate(work.begin(), work.end(), 1.0);
  for (std::size_t token = 0; token < work.size(); ++token) prior[token] += static_cast<float>(scale * work[token]);
  return prior;
}

}  // namespace clshrink
