#include "reducer/search/success_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace clshrink {
namespace {

using passes::Index;
using passes::Loss;
using passes::Risk;
using passes::Span;

// The standard distributions differ between libraries, and a run must repeat anywhere.
class Dice {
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

class WorldMaker {
 public:
  WorldMaker(const passes::Kernel& kernel, const std::vector<float>& suspicion, const Evidence& evidence)
      : regions_(regions_of(kernel)), unknown_needs_(evidence.unknown_needs()) {
    std::vector<float> weights;
    for (Index token = 0; token < kernel.tokens.size(); ++token) {
      for (std::size_t level = 0; level < levels; ++level) {
        const auto risk = static_cast<Risk>(level);
        const double share = harshness(risk) - (level == 0 ? 0 : harshness(static_cast<Risk>(level - 1)));
        weights.push_back(static_cast<float>(suspicion[token] * share *
                                             (evidence.is_cleared(kernel.tokens[token], risk) ? 0.05 : 1)));
        sums_.push_back((sums_.empty() ? 0 : sums_.back()) + weights.back());
      }
    }
    add_clues(evidence.clues_for(kernel), weights);
  }

  std::vector<std::size_t> draw() {
    std::vector<std::size_t> world;
    for (const Suspects& clue : clues_) {
      const auto explains = [&](std::size_t need) { return std::ranges::binary_search(clue.needs, need); };
      if (dice_.fraction() < clue.trust && std::ranges::none_of(world, explains))
        world.push_back(draw_from(clue, world));
    }
    // Some construct is the cause itself, and no value can stand in for it.
    if (std::ranges::none_of(world, is_essential)) {
      const std::size_t need =
          world.empty() ? dice_.weighted(sums_, 0, sums_.size()) : draw_near(world[dice_.below(world.size())] / levels);
      world.push_back(std::min(need, number_of(need / levels, Risk::moderate)));
    }
    for (double left = unknown_needs_ + std::log(1 - dice_.fraction()); left > 0;
         left += std::log(1 - dice_.fraction())) {
      world.push_back(draw_near(world[dice_.below(world.size())] / levels));
    }
    return world;
  }

 private:
  struct Suspects {
    std::vector<std::size_t> needs;
    std::vector<double> sums;
    double trust = 1;
    double share = 0;  // of all suspicion
  };

  void add_clues(const std::vector<Clue>& clues, const std::vector<float>& weights) {
    // One need that explains several clues is likelier than one need for each.
    std::vector<float> boosts(weights.size(), 1);
    const auto boost_of = [](const Suspects& clue) {
      return static_cast<float>(std::pow(1 / std::max(clue.share + 1 - clue.trust, 0.02), 0.6));
    };
    for (const Clue& clue : clues) {
      Suspects suspects{.trust = clue.trust};
      for (const auto [token, risk] : clue.losses) {
        for (std::size_t need = number_of(token, Risk::cosmetic); need <= number_of(token, risk); ++need) {
          suspects.needs.push_back(need);
          suspects.share += weights[need] / sums_.back();
        }
      }
      std::ranges::sort(suspects.needs);
      const float boost = boost_of(suspects);
      for (const std::size_t need : suspects.needs) boosts[need] = std::min(boosts[need] * boost, 1e12F);
      clues_.push_back(std::move(suspects));
    }
    for (Suspects& clue : clues_) {
      double sum = 0;
      for (const std::size_t need : clue.needs) clue.sums.push_back(sum += weights[need] * boosts[need]);
    }
    // A narrow clue often explains a wide one too.
    std::ranges::stable_sort(clues_, {}, &Suspects::share);
  }

  // Needs come in clusters: most lie in a function that has one, and many in the next few statements.
  std::size_t draw_near(Index token) {
    constexpr Index reach = 30;
    constexpr double close_share = 0.5;
    constexpr double far_needs = 0.25;  // in all, however many are near
    Span near = regions_[token];
    const double drawn = dice_.fraction();
    if (drawn < close_share) near = {std::max(near.begin + reach, token) - reach, std::min(near.end, token + reach)};
    if (drawn > 1 - far_needs / (1 + unknown_needs_)) near = {0, static_cast<Index>(regions_.size())};
    return dice_.weighted(sums_, near.begin * levels, near.end * levels);
  }

  std::size_t draw_from(const Suspects& clue, const std::vector<std::size_t>& world) {
    constexpr int tries_for_a_near_one = 5;
    std::size_t need = 0;
    for (int attempt = 0; attempt < tries_for_a_near_one; ++attempt) {
      need = clue.needs[dice_.weighted(clue.sums, 0, clue.sums.size())];
      const auto is_near = [&](std::size_t other) { return regions_[other / levels] == regions_[need / levels]; };
      if (world.empty() || std::ranges::any_of(world, is_near)) break;
    }
    return need;
  }

  Dice dice_;
  std::vector<Span> regions_;
  double unknown_needs_;
  std::vector<double> sums_;
  std::vector<Suspects> clues_;
};

}  // namespace

Odds::Odds(const passes::Kernel& kernel, const std::vector<float>& suspicion, const Evidence& evidence)
    : first_(kernel.tokens.size() + 1) {
  if (kernel.tokens.empty()) return;
  WorldMaker maker(kernel, suspicion, evidence);
  for (std::uint16_t world = 0; world < Worlds().size(); ++world) {
    for (const std::size_t need : maker.draw()) {
      needs_.push_back({static_cast<Index>(need / levels), world, static_cast<Risk>(need % levels)});
      ++first_[need / levels + 1];
    }
  }
  std::ranges::sort(needs_, {}, &Need::token);
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
}

Worlds Odds::lost_in(std::span<const Loss> losses) const {
  Worlds lost;
  for (const auto [token, risk] : losses) {
    for (Index need = first_[token]; need < first_[token + 1]; ++need) {
      if (needs_[need].risk <= risk) lost.set(needs_[need].world);
    }
  }
  return lost;
}

std::vector<float> suspicion_by_rarity(const passes::Kernel& kernel) {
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
  std::vector<float> suspicion;
  depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string& text = tokens[at].text;
    depth += static_cast<int>(text == "{") - static_cast<int>(text == "}");
    const bool is_punctuation = text.size() == 1 && text.find_first_of("(){};,]") == 0;
    float weight = is_punctuation ? 0.3F : depth == 0 ? 0.5F : 1;
    if (acts[at]) weight += 3 + 6 / counts[text];
    suspicion.push_back(weight);
  }
  return suspicion;
}

std::vector<float> suspicion_by_work(const passes::Kernel& kernel, const std::vector<float>& work) {
  std::vector<float> suspicion = suspicion_by_rarity(kernel);
  const double scale =
      0.7 * std::accumulate(suspicion.begin(), suspicion.end(), 0.0) / std::accumulate(work.begin(), work.end(), 1.0);
  for (std::size_t token = 0; token < work.size(); ++token) suspicion[token] += static_cast<float>(scale * work[token]);
  return suspicion;
}

}  // namespace clshrink
