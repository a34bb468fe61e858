#include "reducer/engine/blow_up/starts.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <ranges>

#include "reducer/engine/blow_up/maker.h"
#include "reducer/engine/blow_up/measure/tuning.h"

namespace clshrink {
namespace {

using passes::Edits;
using passes::Kernel;

std::optional<Scaled> chain_of(const Kernel& kernel, const Edits& edits, const Maker& maker) {
  std::optional<Scaled> chain = maker.checked(with_own_loop(edited(kernel, edits)));
  if (!chain) return std::nullopt;
  const Kernel cut = chain->kernel.tokens.size() > max_tokens_of_a_start / 2 ? maker.thinned(chain->kernel)
                                                                             : maker.live(chain->kernel);
  if (cut.tokens.size() > max_tokens_of_a_start) return std::nullopt;
  chain->kernel = edited(cut, maker.ask<passes::FindCounts>(cut).forced_inlining);
  return maker.checked(std::move(*chain));
}

struct Chains {
  std::vector<Scaled> usual, uniform;
  passes::Edits heavy_call;  // of the function with the most code, of those that are too large for a chain
};

// Of the functions with the most code, and then of the levels of calls above them, which have more of the user's mix.
Chains chains_in(const Kernel& kernel, double instructions, const Maker& maker) {
  Chains chains;
  double largest = 0;
  for (const passes::Chain& chain : maker.ask<passes::FindChains>(kernel)) {
    const bool is_heavy = chain.instructions > tuned::range * instructions && !chain.once.empty();
    if (is_heavy && chains.heavy_call.empty()) chains.heavy_call = chain.once;
    if (chain.instructions > tuned::range * tuned::range * instructions ||
        (chains.usual.size() >= tuned::tries && chain.instructions < tuned::range * largest))
      continue;
    std::optional<Scaled> usual = chain_of(kernel, chain.edits, maker);
    // Libraries have the same function under several names.
    const auto is_twin = [&](const Scaled& other) {
      return other.kernel.tokens.size() == usual->kernel.tokens.size() && other.instructions() == usual->instructions();
    };
    if (!usual || std::ranges::any_of(chains.usual, is_twin)) continue;
    largest = std::max(largest, chain.instructions);
    chains.usual.push_back(std::move(*usual));
    if (chains.uniform.size() >= tuned::tries / 2) continue;
    if (auto uniform = chain_of(kernel, chain.uniform, maker)) chains.uniform.push_back(std::move(*uniform));
  }
  return chains;
}

Scaled with_bound_as_count(Kernel kernel, const passes::Counts::Loop& loop) {
  const passes::Index constant = passes::constant_named("bound " + std::to_string(kernel.next_id));
  kernel.tokens.erase(kernel.tokens.begin() + loop.bound.begin + 1, kernel.tokens.begin() + loop.bound.end);
  kernel.tokens[loop.bound.begin] = {std::to_string(loop.trips), kernel.next_id++,
                                     kernel.tokens[loop.bound.begin].origin, constant};
  return {.kernel = std::move(kernel),
          .form = Form::number,
          .count = loop.trips,
          .constant = constant,
          .most = loop.may_grow ? LONG_MAX : loop.trips};
}

// Of the user's constants, the one on which the code depends the most.
std::optional<Scaled> with_constant_as_count(Kernel kernel, const std::vector<passes::Index>& numbers,
                                             const Maker& maker) {
  constexpr std::size_t max_tries = 16;
  // Equal numbers that no macro stands for are mostly one size.
  std::map<std::pair<long, passes::Index>, passes::Index, std::greater<>> constants;
  for (const passes::Index number : numbers) {
    passes::Token& token = kernel.tokens[number];
    if (token.constant == 0) token.constant = passes::constant_named(token.text);
    if (token.text.size() < 9 && std::stol(token.text) > 2) constants[{std::stol(token.text), token.constant}];
  }
  const std::optional<Scaled> whole = maker.checked({.kernel = std::move(kernel), .form = Form::number});
  std::optional<Scaled> best;
  double least_left = 0.6;
  for (const auto& [value, constant] : constants | std::views::keys | std::views::take(whole ? max_tries : 0)) {
    Scaled scaled = *whole;
    scaled.constant = constant;
    scaled.set_count(value / 2);
    const std::optional<Scaled> half = maker.checked(scaled);
    if (!half || half->instructions() == 0 || !(half->instructions() < least_left * whole->instructions())) continue;
    // Of two that do as well, the larger gives finer steps.
    least_left = half->instructions() / whole->instructions() / tuned::headroom;
    // A power of two is seldom chance, and other sizes may index past an array. But a cube's steps would be too long.
    scaled.is_power_of_two = std::has_single_bit(static_cast<unsigned long>(value)) &&
                             std::pow(tuned::range, 2) * half->instructions() > whole->instructions();
    scaled.set_count(value);
    best = std::move(scaled);
  }
  return best;
}

// A single call, whose size a constant of the user's sets.
std::optional<Scaled> sized_call_of(const Kernel& kernel, const Edits& edits, const Maker& maker) {
  const std::optional<Scaled> part = maker.part_of(kernel, edits);
  if (!part) return std::nullopt;
  const Kernel& call = part->kernel;
  if (call.tokens.size() > max_tokens_of_a_start || !tuned::is_gain(kernel.tokens.size(), call.tokens.size()))
    return std::nullopt;
  return with_constant_as_count(call, maker.ask<passes::FindCounts>(call).numbers, maker);
}

}  // namespace

std::vector<Scaled> starts_in(const Scaled& scaled, double instructions, const Meter& meter, Reduction& reduction) {
  const Maker maker(scaled, meter, reduction);
  const Kernel kernel = with_loop_released(scaled);
  const Chains chains = chains_in(kernel, instructions, maker);
  std::vector<Scaled> starts = chains.usual;
  const auto add = [&](std::optional<Scaled> start) {
    if (start && (start = maker.checked(std::move(*start)))) starts.push_back(std::move(*start));
  };
  if (scaled.form != Form::macros) {
    const bool is_large = kernel.tokens.size() > max_tokens_of_a_start;
    const Kernel whole = is_large ? maker.thinned(kernel) : kernel;
    const passes::Counts counts = maker.ask<passes::FindCounts>(whole);
    std::optional<Scaled> counted = whole.tokens.size() < 4 * max_tokens_of_a_start
                                        ? with_constant_as_count(whole, counts.numbers, maker)
                                        : std::nullopt;
    if (!counted && !counts.loops.empty() && (counts.loops.front().may_grow || meter.resource() == Resource::time))
      counted = with_bound_as_count(whole, counts.loops.front());
    add(std::move(counted));
    if (!chains.heavy_call.empty()) add(sized_call_of(kernel, chains.heavy_call, maker));
    const auto add_repeated = [&](const Kernel& part) {
      const Edits body = maker.ask<passes::FindCounts>(part).repeated_body;
      if (!body.empty()) add(with_own_loop(edited(part, body)));
      if (2 * part.tokens.size() < kernel.tokens.size()) add(Scaled{part});
    };
    const Kernel thin = is_large ? whole : maker.thinned(whole);
    add_repeated(thin);
    const Edits stand_ins = is_large ? maker.ask<passes::FindParts>(thin).stand_ins : Edits();
    if (!stand_ins.empty()) add_repeated(maker.live(edited(thin, stand_ins)));
  }
  std::ranges::stable_sort(starts, {}, [](const Scaled& start) { return start.kernel.tokens.size(); });
  starts.insert(starts.end(), chains.uniform.begin(), chains.uniform.end());
  for (Scaled& start : starts) {
    start = meter.resized(std::move(start), instructions);
    if (const auto macro = reduction.prepared.macros.find(start.constant);
        start.form == Form::number && macro != reduction.prepared.macros.end())
      start.name = macro->second;
  }
  // One that cannot be made smaller offers nothing that the kernel lacks.
  std::erase_if(starts, [&](const Scaled& start) {
    return start.instructions() > std::max(tuned::range * instructions, scaled.instructions() / tuned::range);
  });
  return starts;
}

}  // namespace clshrink
