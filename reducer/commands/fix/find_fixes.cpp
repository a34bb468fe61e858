#include "reducer/commands/fix/find_fixes.h"

#include <fmt/format.h>

#include <deque>
#include <ranges>

#include <fmt/ranges.h>
#include "oracle/base/errors.h"
#include "reducer/commands/fix/advice.h"
#include "reducer/commands/fix/checks.h"
#include "reducer/commands/fix/goal.h"
#include "reducer/commands/fix/sites.h"
#include "reducer/commands/fix/soundness.h"
#include "reducer/commands/fix/vendors.h"
#include "reducer/commands/profile/words.h"
#include "reducer/engine/blow_up/culprit/find_culprits.h"
#include "reducer/engine/blow_up/culprit/tuning.h"
#include "reducer/engine/blow_up/measure/stages.h"
#include "reducer/engine/builds/limits.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/engine/search/ddmin.h"

namespace clshrink {
namespace {

using passes::Refactoring;

// "noinline-no-unroll", and "noinline together with no unrolling". With a `factor`, loops are unrolled that often.
Fix named_after(const FixSites& sites, std::uint64_t factor = 1) {
  std::map<const Refactoring*, bool> is_partial;
  for (const FixSite& each : sites) is_partial[each.refactoring] |= factor > 1 && !each.site->unrolled.empty();
  Fix fix;
  for (const auto& [refactoring, partly] : is_partial) {
    fix.name += (fix.name.empty() ? "" : "-") + (partly ? "partial-unroll" : refactoring->name);
    fix.change.what += (fix.change.what.empty() ? "" : " together with ") +
                       (partly ? fmt::format("unrolling only {} times", factor) : refactoring->title);
    fix.turns_optimiser_off |= refactoring->role == Refactoring::Role::turns_optimiser_off;
    fix.defines_inline |= refactoring->role == Refactoring::Role::defines_inline;
  }
  return fix;
}

// The sets of sites to try: the most suspect ones first, then more and more.
std::vector<FixSites> growing_sets(FixSites sites) {
  sites = compatible(sites);
  std::set<std::ptrdiff_t> counts{std::ssize(sites)};
  for (const int least : {sites.back().suspicion, 3, 1})
    counts.insert(std::ranges::count_if(sites, [&](const FixSite& each) { return each.suspicion >= least; }));
  counts.erase(0);
  std::vector<FixSites> sets;
  for (const std::ptrdiff_t count : counts) sets.emplace_back(sites.end() - count, sites.end());
  return sets;
}

// Those with a tenth of what the original has too much of. None if that is not known.
Argv slow_stages(const CostProfile* profile) {
  Argv names;
  for (const Resource resource : profile != nullptr ? profile->scarce() : std::vector<Resource>())
    for (const StageCost& stage : stages_in(profile->input.profile, resource))
      if (10 * amount_of(resource, stage.cost) >= amount_of(resource, profile->input.cost)) names.push_back(stage.name);
  return names;
}

class FixFinder {
 public:
  FixFinder(const FixSearch& search, const Goal& goal, Fixes& found) : search_(search), goal_(goal), found_(found) {}

  // A fix that has been found is checked even if the search has run out of time.
  void run() {
    bool has_tried_all = true;
    try {
      try_all();
    } catch (const Interrupted&) {
      has_tried_all = false;
    }
    search_.on_searched();
    const auto best_name = [&] { return found_.best_source_fix() != nullptr ? found_.best_source_fix()->name : ""; };
    const std::string unchecked_best = best_name();
    checks_.finish();
    if (!has_tried_all) throw Interrupted();
    if (best_name() != unchecked_best) {
      try_further();
      checks_.finish();
    }
    checks_.count_registers();
    found_.is_complete = true;
  }

 private:
  void try_all() {
    const auto failure = failure_of(runner_.target(), goal_.original);
    refactorings_ = find_refactorings();
    for (const Refactoring& refactoring : refactorings_) {
      if (FixSites sites = sites_of(refactoring, problem_, *failure, goal_.profile.get()); sites.empty()) {
        if (refactoring.suits_language || !problem_.only.empty()) found_.not_applicable.push_back(refactoring.title);
      } else {
        (refactoring.is_hint() ? hints_ : rewrites_).push_back(std::move(sites));
      }
    }
    const bool tries_all = problem_.only.empty();
    const auto changes =
        tries_all && runner_.target().takes_options()
            ? option_changes(options_, problem_.facts, language_of(runner_.target()), slow_stages(goal_.profile.get()))
            : std::vector<OptionChange>();
    const auto try_without_edits = [&] {
      for (const OptionChange& change : changes) ahead_.push_back(build_of({}, change.options));
      if (!goal_.profile) plan(hints_);
      if (tries_all && (failure->policy().comes_from_size || goal_.original.outcome == oracle::Outcome::resource_limit))
        advise();
      for (const OptionChange& change : changes) try_options(change);
    };
    // A profile tells which hint will help, and where, so that comes first.
    if (goal_.profile) {
      std::ranges::stable_sort(hints_, std::greater(), [](const FixSites& sites) { return sites.back().suspicion; });
      plan(hints_);
    } else {
      try_without_edits();
    }
    std::ranges::for_each(hints_, std::bind_front(&FixFinder::try_refactoring, this));
    if (goal_.profile) try_without_edits();
    try_further();
  }

  // What is left to try depends on the best fix so far, which the check of its output may change.
  void try_further() {
    if (found_.best_source_fix() == nullptr && !std::exchange(has_combined_hints_, true))
      try_together(hints_, "noinline and no unrolling together");
    if (!rewrites_.empty() && (goal_.original.cost.wall_time < Seconds(1) || found_.best_source_fix() == nullptr)) {
      std::vector<FixSites> rewrites = std::exchange(rewrites_, {});
      plan(rewrites);
      std::ranges::for_each(rewrites, std::bind_front(&FixFinder::try_refactoring, this));
      std::erase_if(rewrites, [](const FixSites& sites) {
        return sites.front().refactoring->role >= Refactoring::Role::turns_optimiser_off;
      });
      if (!rewrites.empty()) rewrites.insert(rewrites.end(), hints_.begin(), hints_.end());
      try_together(rewrites, "all rewrites together");
    }
    guard_best();
  }

  std::vector<Refactoring> find_refactorings() {
    // No refactoring reaches a table that has been proved to have the cost.
    if (goal_.profile && goal_.profile->is_outside_kernels() &&
        std::ranges::any_of(goal_.profile->culprits,
                            [](const Culprit& culprit) { return culprit.cured.has_value(); }) &&
        problem_.only.empty())
      return {};
    std::vector<Refactoring> refactorings =
        passes_.ask_or_empty(passes::FindRefactorings{problem_.source.text(), problem_.parse_options}, stop_);
    if (refactorings.empty()) {
      found_.caveat = "No change to the source was tried, since clshrink's own Clang crashes or hangs on this kernel.";
      search_.on_verdict(found_.caveat);
    }
    for (Refactoring& refactoring : refactorings) hide_from_host(refactoring, problem_);
    if (problem_.only.empty() || refactorings.empty()) return refactorings;
    const auto named = std::ranges::find(refactorings, problem_.only, &Refactoring::name);
    if (named != refactorings.end()) return {*named};
    Argv names;
    for (const Refactoring& refactoring : refactorings) names.push_back(refactoring.name);
    throw BadInput(
        fmt::format("there is no rewrite \"{}\". --only takes one of: {}.", problem_.only, fmt::join(names, ", ")));
  }

  oracle::Build build_of(const passes::TextEdits& edits, const BuildOptions& options) const {
    return {problem_.source.text(edits), options, goal_.limits};
  }

  // The first build of each refactoring is needed whatever the others give, so idle slots can make it early.
  void plan(const std::vector<FixSites>& refactorings) {
    for (const FixSites& sites : refactorings)
      if (sites.front().refactoring->role != Refactoring::Role::splits_program)
        ahead_.push_back(build_of(edits_of(growing_sets(sites).front()), options_));
  }

  oracle::Verdict build(const passes::TextEdits& edits, const BuildOptions& options) {
    const oracle::Build build = build_of(edits, options);
    std::erase_if(ahead_, [&](const oracle::Build& planned) {
      return planned.source == build.source && planned.options == options;
    });
    const Speculator guess = [&]() -> std::optional<oracle::Build> {
      if (ahead_.empty()) return std::nullopt;
      oracle::Build next = std::move(ahead_.front());
      ahead_.pop_front();
      return next;
    };
    const auto fails = [](const oracle::Verdict& verdict) { return verdict.outcome != oracle::Outcome::builds; };
    const oracle::Verdict verdict = runner_.repeat(build, goal_.rate.builds_to_be_sure(), fails, stop_, guess).last;
    found_.builds = runner_.new_builds() + runner_.unused_builds();
    return verdict;
  }

  std::optional<Cost> cost_of(const passes::TextEdits& edits, const BuildOptions& options) {
    const oracle::Verdict verdict = build(edits, options);
    was_rejected_ = verdict.outcome == oracle::Outcome::source_error && !verdict.matched;
    return verdict.outcome == oracle::Outcome::builds ? std::optional(verdict.cost) : std::nullopt;
  }

  // For the change that was built last.
  void note_miss(const std::string& change) {
    (was_rejected_ ? found_.rejected : found_.tried_in_vain).push_back(change);
    search_.on_verdict(change + (was_rejected_ ? ": the compiler rejects the change" : ": no help"));
  }

  void offer(Fix fix, const FixSites& sites, const passes::TextEdits& edits, const Cost& cost) {
    fix.change.where = in_words(sites, problem_.source);
    fix.cost = cost;
    fix.options = options_;
    fix.patch = problem_.source.patch(fix.edits = edits);
    checks_.add(std::move(fix), sites);
  }

  void advise() {
    search_.on_step("looking for what is too large");
    found_.advice =
        find_advice(problem_, [&](const BuildOptions& options) { return build({}, options); }, passes_, stop_);
    for (const auto& [what, where] : found_.advice) search_.on_verdict(fmt::format("advice: {} ({})", what, where));
  }

  void try_options(const OptionChange& change) {
    search_.on_step("trying " + change.title);
    const auto cost = cost_of({}, change.options);
    if (!cost) return note_miss(change.title);
    checks_.add({.name = change.title,
                 .change = {change.title},
                 .cost = *cost,
                 .options = change.options,
                 .needs_other_options = true,
                 .turns_optimiser_off = change.turns_optimiser_off,
                 .output = {.detail = "the source stays as it is"}});
  }

  void try_refactoring(const FixSites& sites) {
    const Refactoring& refactoring = *sites.front().refactoring;
    refactoring.role == Refactoring::Role::splits_program ? try_single_kernels(sites)
                                                          : try_sites(sites, refactoring.title);
  }

  // Finds a set of sites that builds, and then as few of those as will do. For a blow-up, those must leave the build
  // cheap if any set does, and a set that is cheaper still is offered too.
  void try_sites(const FixSites& all, const std::string& title) {
    search_.on_step("trying " + title);
    int builds_left = goal_.original.cost.wall_time < Seconds(5) ? 40 : 14;
    double most_left = tuned::cheap_share;
    Cost cost, least_cost;
    FixSites cheapest;
    const auto works = [&](const FixSites& chosen) {
      const auto found = chosen.empty() || --builds_left < 0 ? std::nullopt : cost_of(edits_of(chosen), options_);
      if (found && (cheapest.empty() || goal_.share_left(*found) < goal_.share_left(least_cost)))
        cheapest = chosen, least_cost = *found;
      if (!found || goal_.share_left(*found) > most_left) return false;
      cost = *found;
      return true;
    };
    const std::vector<FixSites> sets = growing_sets(all);
    const auto enough = std::ranges::find_if(sets, works);
    if (cheapest.empty()) {
      if (!was_rejected_ || !try_without_unsound(all, sets.back(), title)) note_miss(title);
      return;
    }
    if (enough == sets.end()) most_left = INFINITY, cost = least_cost;
    // A stop leaves a fix with more sites than it needs, which is better than none.
    const FixSites sites = smallest_subset(FixSites(cheapest), [&](const FixSites& fewer) {
      try {
        return !stop_.stop_requested() && works(fewer);
      } catch (const Interrupted&) {
        return false;
      }
    });
    // This is not stopped, or a fix that has been found would be lost.
    if (!keeps_meaning(edits_of(sites), problem_, passes_, {})) {
      if (!try_without_unsound(all, sites, title)) found_.not_applicable.push_back(title);
      return;
    }
    offer(named_after(sites), sites, edits_of(sites), cost);

    constexpr double worth_a_patch = 0.05;  // of the original's cost
    const double left = goal_.share_left(cost);
    builds_left = 1;
    if (left > worth_a_patch && sets.end() - enough > 1) works(sets.back());
    if (left - goal_.share_left(least_cost) > std::max(worth_a_patch, left / 3) &&
        keeps_meaning(edits_of(cheapest), problem_, passes_, stop_)) {
      Fix fix = named_after(cheapest);
      fix.name += "-cheapest";
      fix.change.what += " in more places";
      offer(std::move(fix), cheapest, edits_of(cheapest), least_cost);
    }
    try_partial_unrolling(sites);
  }

  // A parse of a large library takes seconds, so sites are sifted only once some have shown themselves unsound. False
  // if each of `suspects` is sound by itself.
  bool try_without_unsound(FixSites all, const FixSites& suspects, const std::string& title) {
    search_.on_step("checking which changes keep the meaning");
    const FixSites unsound = unsound_sites(suspects, problem_, passes_, stop_);
    if (unsound.empty()) return false;
    std::erase_if(all, [&](const FixSite& each) { return std::ranges::count(unsound, each) > 0; });
    all.empty() ? found_.not_applicable.push_back(title) : try_sites(all, title);
    return true;
  }

  void try_together(const std::vector<FixSites>& refactorings, const std::string& title) {
    if (found_.best_source_fix() != nullptr || refactorings.size() < 2) return;
    FixSites sites;
    for (const FixSites& own : refactorings) sites.insert(sites.end(), own.begin(), own.end());
    // Of sites that collide, the one whose refactoring comes first in the table stays.
    std::ranges::stable_sort(sites, std::greater(), &FixSite::refactoring);
    sites = compatible(sites);
    std::ranges::sort(sites);
    try_sites(sites, title);
  }

  // The largest factor that builds, by bisection.
  void try_partial_unrolling(const FixSites& sites) {
    std::set<std::uint64_t> distinct;
    for (const FixSite& each : sites)
      for (const auto& [factor, edits] : each.site->unrolled) distinct.insert(factor);
    std::optional<std::tuple<std::uint64_t, passes::TextEdits, Cost>> best;
    const std::vector factors(distinct.begin(), distinct.end());
    std::ignore = std::ranges::partition_point(factors, [&](std::uint64_t factor) {
      search_.on_step(fmt::format("trying to unroll {} times", factor));
      passes::TextEdits edits;
      for (const FixSite& each : sites) {
        const auto larger = each.site->unrolled.upper_bound(factor);
        const passes::TextEdits& own =
            larger == each.site->unrolled.begin() ? each.site->edits : std::prev(larger)->second;
        edits.insert(edits.end(), own.begin(), own.end());
      }
      const auto cost = cost_of(edits, options_);
      if (cost) best = {factor, edits, *cost};
      return cost.has_value();
    });
    if (!best) return;
    const auto& [factor, edits, cost] = *best;
    offer(named_after(sites, factor), sites, edits, cost);
  }

  // Every kernel has to build alone, or the user would lose one.
  void try_single_kernels(const FixSites& kernels) {
    if (kernels.size() < 2 || !runner_.target().takes_options()) return;
    Fix fix = named_after(kernels);
    for (const FixSite& kernel : std::views::reverse(kernels)) {
      search_.on_step(fmt::format("trying {}: {}", fix.change.what, kernel.site->function));
      fix.options = options_ + options_from({"-DONE_KERNEL", "-DKERNEL_" + kernel.site->function});
      const auto cost = cost_of(edits_of(kernels), fix.options);
      if (!cost) return note_miss(fix.change.what);
      fix.cost = {std::max(fix.cost.memory, cost->memory), std::max(fix.cost.cpu_time, cost->cpu_time),
                  std::max(fix.cost.wall_time, cost->wall_time)};
    }
    fix.change.where = "build once for each, as with -DONE_KERNEL -DKERNEL_" + kernels.front().site->function;
    fix.patch = problem_.source.patch(edits_of(kernels));
    fix.needs_other_options = true;
    fix.output.detail = "the code of each kernel stays as it is";
    checks_.add(std::move(fix));
  }

  void guard_best() {
    const auto best = std::ranges::find_if(found_.fixes, &Fix::is_source_fix);
    if (best == found_.fixes.end()) return;
    search_.on_step("trying the best fix under the vendor's macro");
    const std::string macro = vendor_macro(runner_, options_, stop_);
    const passes::TextEdits edits = macro.empty() ? passes::TextEdits() : problem_.source.guarded(best->edits, macro);
    if (edits.empty() || !cost_of(edits, options_)) return;
    best->guard = macro;
    best->guarded_patch = problem_.source.patch(edits);
  }

  const FixSearch& search_;
  const Goal& goal_;
  Fixes& found_;
  const Problem& problem_ = search_.problem;
  Runner& runner_ = search_.runner;
  ParserClient& passes_ = search_.passes;
  const std::stop_token& stop_ = search_.stop;
  std::vector<Refactoring> refactorings_;
  std::vector<FixSites> hints_, rewrites_;  // the latter until they are tried
  bool has_combined_hints_ = false;
  FixChecks checks_{search_, goal_, found_};
  const BuildOptions options_ = problem_.options();
  std::deque<oracle::Build> ahead_;
  bool was_rejected_ = false;
};

void search_once(const FixSearch& search, Seconds patience, Fixes& found) {
  search.on_step("building the original");
  const Goal goal = learn_goal(search, patience);
  found = {.original = goal.original,
           .original_fails = goal.original_fails,
           .is_judged_by_script = search.runner.target().is_script(),
           .limits = goal.limits,
           .profile = goal.profile};
  if (!goal.original_fails) return;
  if (goal.profile) {
    const ProfileWords words(*goal.profile, search.problem);
    found.cause = words.cause();
    found.multipliers = words.remarks();
    if (!search.profile) std::ranges::for_each(found.cause, search.on_verdict);
    if (!words.stages().empty()) found.cause.push_back(words.stages());
  }
  search.runner.fit_jobs(goal.limits.memory, search.stop);
  FixFinder(search, goal, found).run();
  found.builds = search.runner.new_builds() + search.runner.unused_builds();
}

}  // namespace

void find_fixes(const FixSearch& search, Fixes& found) {
  const Limits& defaults = search.problem.default_limits;
  search_once(search, limits_for_first_look(defaults, search.budget).time, found);
  // A fix may halve the cost of the whole build, though not that of its first seconds.
  const bool was_stopped_early = search.problem.spec.blow_up && !search.profile && found.profile &&
                                 found.profile->input.outcome == oracle::Outcome::time;
  if (!was_stopped_early || !found.fixes.empty()) return;
  found.is_complete = false;
  search_once(search, limits_for_watching(defaults).time, found);
}

}  // namespace clshrink
