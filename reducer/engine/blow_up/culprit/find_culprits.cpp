#include "reducer/engine/blow_up/culprit/find_culprits.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "oracle/base/errors.h"
#include "reducer/engine/blow_up/culprit/prober.h"
#include "reducer/engine/blow_up/culprit/tuning.h"
#include "reducer/engine/builds/limits.h"
#include "reducer/engine/input/parser_client.h"

namespace clshrink {
namespace {

using oracle::Outcome;

// Both are sorted.
Indices without(const Indices& all, const Indices& some) {
  Indices rest;
  std::ranges::set_difference(all, some, std::back_inserter(rest));
  return rest;
}

bool is_costly(const Problem& problem, const CostProfile& profile, SlowBar bar) {
  const oracle::Verdict& input = profile.input;
  if (input.outcome != Outcome::builds && input.outcome != Outcome::time) return input.outcome == Outcome::memory;
  if (input.cost.memory > problem.spec.max_memory.value_or(input.cost.memory)) return true;
  if (problem.spec.timeout && (input.over_limit || input.cost.cpu_time > *problem.spec.timeout)) return true;
  return (input.over_limit || find_runaway(input, profile.empty)) &&
         (bar == SlowBar::users_word || is_far_beyond_usual(input.cost, problem.source.text().size(), profile.empty));
}

class CulpritFinder {
 public:
  CulpritFinder(const Problem& problem, const CulpritSearch& search, Runner& runner, const std::stop_token& stop,
                CostProfile& found)
      : problem_(problem), search_(search), runner_(runner), stop_(stop), found_(found) {
    std::iota(everything_.begin(), everything_.end(), 0);
    for (const KernelSwitches::Switch& each : switches_.all())
      for (const std::size_t kernel : each.kernels) found.telling_parts[kernel] = each.part;
  }

  void run(oracle::Build input) {
    plan_first_guesses();
    found_.input = search_.input ? *search_.input : build(input);
    found_.is_costly = is_costly(problem_, found_, search_.slow_bar);
    if (!found_.is_costly || found_.code.all_roots().empty()) return;
    found_.culprits = {{found_.code.all_roots()}};

    search_.on_step("building with the kernel functions emptied");
    if (!everything_.empty()) found_.floor = prober_.measure({}, search_.watch);
    // Large headers may take most of the time for which the input was watched.
    if (!search_.input && found_.input.outcome == Outcome::time && found_.is_outside_kernels() &&
        !found_.floor->was_stopped) {
      search_.on_step("building your kernel for longer");
      input.limits.time = std::max(input.limits.time, 3 * found_.floor->cost.cpu_time);
      found_.input = build(input);
    }
    limits_ = found_.limits_at(tuned::slow_share, search_.watch);
    if (found_.is_outside_kernels()) return blame_variables();
    if (everything_.size() > 1 && !found_.floor->was_rejected) return blame_kernels();
    Culprit& culprit = found_.culprits.front();
    if (found_.floor && !found_.floor->was_rejected)
      culprit = {.roots = found_.code.map().kernels, .without_roots = found_.floor};
    find_place(culprit, everything_);
    if (culprit.cured) culprit.without_roots.reset();
  }

 private:
  oracle::Verdict build(const oracle::Build& input) {
    return runner_
        .repeat_control(
            input, 1, [](const oracle::Verdict& /*any*/) { return true; }, stop_, prober_.guesses())
        .last;
  }

  // These are needed whatever the input's build shows, if it is slow at all.
  void plan_first_guesses() {
    if (everything_.empty()) return;
    const Limits half{search_.watch.memory, tuned::slow_share * search_.watch.time};
    std::vector<std::pair<Experiment, Limits>> guesses{{{}, search_.watch}};
    if (everything_.size() > 1) guesses.push_back({{halves_of(everything_).second}, half});
    for (const CodeTree::Suspect& suspect : found_.code.suspects(found_.code.all_roots()) | std::views::take(1))
      guesses.push_back({{everything_, {suspect.place}}, half});
    prober_.plan(guesses);
  }

  // Idle slots build `next` meanwhile.
  Probe measure(const Experiment& experiment, const std::vector<Experiment>& next = {}) {
    std::vector<std::pair<Experiment, Limits>> guesses;
    for (const Experiment& guess : next) guesses.emplace_back(guess, limits_);
    prober_.plan(guesses);
    return prober_.measure(experiment, limits_);
  }
  bool is_cheap(const Probe& probe) const { return found_.share_left(probe) <= tuned::cheap_share; }
  bool is_slow(const Probe& probe) const { return found_.share_left(probe) > tuned::slow_share; }

  // The fewest that have half of the estimate, and the others.
  std::pair<Indices, Indices> halves_of(const Indices& switches) const {
    double rest = found_.code.size_of(switches_.kernels_of(switches)) / 2;
    auto middle = switches.begin();
    while (middle + 1 != switches.end() && rest > 0) rest -= switches_.all()[*middle++].size;
    return {{switches.begin(), middle}, {middle, switches.end()}};
  }

  // Bisects down to one switch, or to several whose halves are not slow. `innocent` gets those that were seen to be
  // cheap.
  Indices narrowed(Indices suspects, Indices& innocent) {
    while (suspects.size() > 1) {
      search_.on_step(fmt::format("bisecting {} kernel functions", switches_.kernels_of(suspects).size()));
      const auto [heavy, light] = halves_of(suspects);
      const Probe of_light = measure({light}, {{heavy}});
      if (of_light.was_rejected) break;
      if (is_cheap(of_light) || is_cheap(measure({heavy}))) {
        std::ranges::copy(is_cheap(of_light) ? light : heavy, std::back_inserter(innocent));
        std::ranges::sort(innocent);
        suspects = is_cheap(of_light) ? heavy : light;
      } else if (const Probe of_heavy = measure({heavy});
                 !of_heavy.was_rejected && (is_slow(of_heavy) || is_slow(of_light))) {
        // Where the slow ones are many, the largest is likely to be among them.
        if (is_slow(of_heavy) && is_slow(of_light) && is_slow(measure({{heavy.front()}}))) return {heavy.front()};
        suspects = is_slow(of_heavy) ? heavy : light;
      } else {
        break;
      }
    }
    return suspects;
  }

  // The estimate of an initialiser is too rough to name one without proof.
  void blame_variables() {
    found_.culprits.clear();
    Culprit culprit{found_.code.map().variables};
    find_place(culprit, everything_);
    if (culprit.cured) found_.culprits = {culprit};
  }

  // For kernel functions that are slow together. Instances that share a switch cannot be shown to be cheap one by one.
  Culprit blame_together(const Indices& switches) {
    Culprit culprit{switches_.kernels_of(switches)};
    if (const Probe largest = measure({{switches.front()}}); !is_slow(largest)) {
      culprit.is_sum = true;
      culprit.alone = largest;
    } else if (const Probe rest = measure({without(everything_, switches)}); !is_slow(rest)) {
      culprit.without_roots = rest;
    }
    return culprit;
  }

  // Several kernel functions may be slow for one function that they all inline.
  bool blame_shared_place() {
    const std::vector<CodeTree::Suspect> suspects = found_.code.suspects(found_.code.all_roots());
    if (suspects.empty() || !is_cheap(measure({everything_, {suspects.front().place}}))) return false;
    found_.culprits = {{.roots = found_.code.all_roots(), .cured = measure({everything_, {suspects.front().place}})}};
    return true;
  }

  void blame_kernels() {
    constexpr std::size_t max_culprits = 3;
    Indices left = everything_;
    for (std::size_t count = 0; count < max_culprits; ++count) {
      Indices innocent;
      const Indices worst = narrowed(left, innocent), others = without(left, worst);
      const auto rest = worst.size() == 1 ? std::optional(measure({others}, {{worst}})) : std::nullopt;
      if (count == 0 && rest && is_slow(*rest) && blame_shared_place()) return;

      const bool is_the_only_one = count == 0 && rest && !is_slow(*rest);
      // Any other answer rests on all the halves, and one that does not compile may hold anything.
      if (!is_the_only_one && std::ranges::any_of(found_.probes, [](const Probe& probe) {
            return probe.was_rejected && probe.cures.empty();
          }))
        return count == 0 ? find_place(found_.culprits.front(), everything_) : void();

      Culprit culprit{switches_.kernels_of(worst)};
      if (is_the_only_one) {
        culprit.without_roots = rest;
      } else if (culprit.roots.size() == 1 && is_slow(measure({worst})) && !measure({worst}).was_rejected) {
        culprit.alone = measure({worst});
      }
      const bool is_found = culprit.without_roots || culprit.alone;
      if (!is_found) culprit = blame_together(without(left, innocent).size() > 1 ? without(left, innocent) : left);
      found_.culprits.resize(count);
      found_.culprits.push_back(culprit);
      if (!is_found) return find_place(found_.culprits.back(), left);
      // The whole file is the better proof, unless other kernel functions would hide the cure.
      find_place(found_.culprits.back(), is_cheap(*rest) ? left : worst);
      if (!is_slow(*rest)) return;
      left = others;
    }
  }

  // Within the culprit's roots, while the kernel functions of `switches` have their bodies.
  void find_place(Culprit& culprit, const Indices& switches) {
    search_.on_step("trying calls out of line, and loops rolled");
    Indices suspects;
    for (const CodeTree::Suspect& suspect : found_.code.suspects(found_.code.with_variables(culprit.roots))) {
      // Most variables are small constants, without which the code does not even compile.
      const bool is_variable = found_.code.map().places[suspect.place].kind == passes::CodeMap::Kind::variable;
      if (!is_variable || found_.is_outside_kernels() || suspect.share > tuned::cheap_share)
        suspects.push_back(suspect.place);
    }

    std::vector<Experiment> alone;
    for (const std::size_t place : suspects | std::views::take(tuned::lone_suspects))
      alone.push_back({switches, {place}});
    for (const Experiment& experiment : alone) {
      const Probe probe = measure(experiment, alone);
      if (!is_slow(probe) && (!culprit.cured || found_.share_left(probe) < found_.share_left(*culprit.cured)))
        culprit.cured = probe;
      if (is_cheap(probe)) break;
    }
    if (!culprit.cured && !culprit.is_sum && suspects.size() > 1) cure_together(culprit, switches, suspects);
  }

  // Finds the fewest of the first suspects that will do. The last of those is needed, and may be enough.
  void cure_together(Culprit& culprit, const Indices& switches, const Indices& suspects) {
    const auto first = [&](std::size_t count) {
      return Experiment{switches, {suspects.begin(), suspects.begin() + static_cast<std::ptrdiff_t>(count)}};
    };
    std::size_t too_few = 1, enough = suspects.size();
    for (std::size_t count = enough; count > too_few; count = std::min(std::midpoint(too_few, enough), 4 * too_few)) {
      const Probe probe = measure(first(count));
      if (is_slow(probe) && count == suspects.size()) return;
      (is_slow(probe) ? too_few : enough) = count;
      if (!is_slow(probe)) culprit.cured = probe;
    }
    if (const Probe last = measure({switches, {suspects[enough - 1]}}); !is_slow(last)) culprit.cured = last;
  }

  const Problem& problem_;
  const CulpritSearch& search_;
  Runner& runner_;
  const std::stop_token& stop_;
  CostProfile& found_;
  const KernelSwitches switches_{found_.code};
  Prober prober_{problem_, switches_, runner_, found_, stop_};
  Indices everything_ = Indices(switches_.all().size());
  Limits limits_;  // at which a probe is seen to be slow
};

}  // namespace

Limits limits_for_first_look(const Limits& defaults, std::optional<Seconds> budget) {
  const Limits most = limits_for_watching(defaults);
  return {most.memory, std::min({most.time, tuned::first_look, budget.value_or(Seconds::max()) / 4})};
}

CostProfile find_culprits(const Problem& problem, const CulpritSearch& search, Runner& runner, ParserClient& passes,
                          const std::stop_token& stop) {
  CostProfile found;
  search.on_step("building your kernel");
  const oracle::Build input{.source = problem.source.text(),
                            .options = problem.options(),
                            .limits = search.watch,
                            .profiled = !problem.spec.target.is_script()};
  // With a second slot, the input's build begins here, and runs while Clang parses.
  found.empty = runner
                    .build(empty_build(problem.spec.target, input.options, front_end_limits), stop,
                           speculate_on(input, search.input ? 0 : 1))
                    .cost;
  found.code = CodeTree(passes.ask_or_empty(passes::MapCode{input.source, problem.parse_options}, stop));
  try {
    CulpritFinder(problem, search, runner, stop, found).run(input);
    runner.drop_guesses();
    found.is_complete = true;
  } catch (const Interrupted&) {
    if (!found.is_costly) throw;
  }
  return found;
}

}  // namespace clshrink
