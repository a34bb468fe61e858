#include "reducer/commands/fix/find_fixes.h"

#include <fmt/format.h>

#include <deque>
#include <ranges>

#include <fmt/ranges.h>
#include "oracle/base/errors.h"
#include "reducer/commands/fix/advice.h"
#include "reducer/commands/fix/goal.h"
#include "reducer/commands/fix/output_checker.h"
#include "reducer/commands/fix/sites.h"
#include "reducer/commands/fix/soundness.h"
#include "reducer/commands/fix/vendors.h"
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

// "without the 16 inlined calls, it builds in...". Nothing unless the sites are all of one of the original's
// multipliers.
std::optional<Remark> as_multiplier(const FixSites& sites, const Cost& cost, const OriginalSource& source) {
  const passes::Outline::Multiplier* multiplier = sites.front().multiplier;
  const auto is_part = [&](const FixSite& each) {
    return each.multiplier == multiplier && each.refactoring->role == Refactoring::Role::hint;
  };
  if (multiplier == nullptr || !std::ranges::all_of(sites, is_part)) return std::nullopt;
  std::set<OriginalSource::Line> lines;
  for (const passes::Index offset : multiplier->offsets) lines.insert(source.line_at(offset));
  const bool is_loop = multiplier->callee.empty();
  return Remark{
      fmt::format("{} {}: with {}, it builds in {}", multiplier->count, is_loop ? "unrolled trips" : "inlined calls",
                  sites.front().refactoring->title, to_string(cost)),
      fmt::format("{}in {}() at {}", is_loop ? "" : "of " + multiplier->callee + "(), ", multiplier->function,
                  source.in_words(lines))};
}

class FixFinder {
 public:
  FixFinder(const Problem& problem, const Goal& goal, Runner& runner, const FixProgress& progress, ParserClient& passes,
            const std::stop_token& stop, const std::stop_token& stop_check, Fixes& found)
      : problem_(problem),
        goal_(goal),
        runner_(runner),
        progress_(progress),
        passes_(passes),
        stop_(stop),
        found_(found),
        checker_(problem, passes, stop_check) {}

  void run() {
    const auto failure = failure_of(runner_.target(), goal_.original);
    const std::vector<Refactoring> refactorings = find_refactorings();
    std::vector<FixSites> hints, rewrites;
    for (const Refactoring& refactoring : refactorings) {
      if (FixSites sites = sites_of(refactoring, problem_, *failure); sites.empty()) {
        if (refactoring.suits_language || !problem_.only.empty()) found_.not_applicable.push_back(refactoring.title);
      } else {
        (refactoring.is_hint() ? hints : rewrites).push_back(std::move(sites));
      }
    }
    const bool tries_all = problem_.only.empty();
    const auto changes = tries_all && runner_.target().takes_options()
                             ? option_changes(options_, problem_.facts, language_of(runner_.target()))
                             : std::vector<OptionChange>();
    for (const OptionChange& change : changes) ahead_.push_back(build_of({}, change.options));
    plan(hints);

    if (tries_all && (failure->policy().comes_from_size || goal_.original.outcome == oracle::Outcome::resource_limit))
      advise();
    for (const OptionChange& change : changes) try_options(change);
    std::ranges::for_each(hints, std::bind_front(&FixFinder::try_refactoring, this));
    try_together(hints, "noinline and no unrolling together");
    if (!rewrites.empty() && (goal_.original.cost.wall_time < Seconds(1) || found_.best_source_fix() == nullptr)) {
      plan(rewrites);
      std::ranges::for_each(rewrites, std::bind_front(&FixFinder::try_refactoring, this));
      std::erase_if(rewrites, [](const FixSites& sites) {
        return sites.front().refactoring->role >= Refactoring::Role::turns_optimiser_off;
      });
      if (!rewrites.empty()) rewrites.insert(rewrites.end(), hints.begin(), hints.end());
      try_together(rewrites, "all rewrites together");
    }
    guard_best();
    found_.is_complete = true;
  }

 private:
  std::vector<Refactoring> find_refactorings() {
    std::vector<Refactoring> refactorings =
        passes_.ask_or_empty(passes::FindRefactorings{problem_.source.text(), problem_.parse_options}, stop_);
    if (refactorings.empty()) {
      found_.caveat = "No change to the source was tried, since clshrink's own Clang crashes or hangs on this kernel.";
      progress_.on_verdict(found_.caveat);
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
    progress_.on_verdict(change + (was_rejected_ ? ": the compiler rejects the change" : ": no help"));
  }

  void note_fix(Fix fix) {
    progress_.on_verdict(
        fmt::format("{}: {}; {}", fix.change.what, found_.effect_of(fix), in_words(fix.output.outcome)));
    found_.add(std::move(fix));
    progress_.on_fix();
  }

  void offer(Fix fix, const FixSites& sites, const passes::TextEdits& edits, const Cost& cost) {
    progress_.on_step("running the kernel with " + fix.change.what);
    fix.change.where = in_words(sites, problem_.source);
    fix.cost = cost;
    fix.options = options_;
    fix.patch = problem_.source.patch(fix.edits = edits);
    fix.output = checker_.check(edits, sites);
    note_fix(std::move(fix));
  }

  void advise() {
    progress_.on_step("looking for what is too large");
    found_.advice =
        find_advice(problem_, [&](const BuildOptions& options) { return build({}, options); }, passes_, stop_);
    for (const auto& [what, where] : found_.advice) progress_.on_verdict(fmt::format("advice: {} ({})", what, where));
  }

  void try_options(const OptionChange& change) {
    progress_.on_step("trying " + change.title);
    const auto cost = cost_of({}, change.options);
    if (!cost) return note_miss(change.title);
    note_fix({.name = change.title,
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

  // Finds a set of sites that builds, and then as few of those as will do.
  void try_sites(const FixSites& all, const std::string& title) {
    progress_.on_step("trying " + title);
    int builds_left = goal_.original.cost.wall_time < Seconds(5) ? 40 : 14;
    Cost cost;
    const auto works = [&](const FixSites& chosen) {
      const auto found = chosen.empty() || --builds_left < 0 ? std::nullopt : cost_of(edits_of(chosen), options_);
      cost = found.value_or(cost);
      return found.has_value();
    };
    const std::vector<FixSites> sets = growing_sets(all);
    const auto enough = std::ranges::find_if(sets, works);
    if (enough == sets.end()) {
      if (!was_rejected_ || !try_without_unsound(all, sets.back(), title)) note_miss(title);
      return;
    }
    // A stop leaves a fix with more sites than it needs, which is better than none.
    const FixSites sites = smallest_subset(*enough, [&](const FixSites& fewer) {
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
    if (const auto remark = as_multiplier(sites, cost, problem_.source)) found_.multipliers.push_back(*remark);
    offer(named_after(sites), sites, edits_of(sites), cost);
    try_partial_unrolling(sites);
  }

  // A parse of a large library takes seconds, so sites are sifted only once some have shown themselves unsound. False
  // if each of `suspects` is sound by itself.
  bool try_without_unsound(FixSites all, const FixSites& suspects, const std::string& title) {
    progress_.on_step("checking which changes keep the meaning");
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
      progress_.on_step(fmt::format("trying to unroll {} times", factor));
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
      progress_.on_step(fmt::format("trying {}: {}", fix.change.what, kernel.site->function));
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
    note_fix(std::move(fix));
  }

  void guard_best() {
    const auto best = std::ranges::find_if(found_.fixes, &Fix::is_source_fix);
    if (best == found_.fixes.end()) return;
    progress_.on_step("trying the best fix under the vendor's macro");
    const std::string macro = vendor_macro(runner_, options_, stop_);
    const passes::TextEdits edits = macro.empty() ? passes::TextEdits() : problem_.source.guarded(best->edits, macro);
    if (edits.empty() || !cost_of(edits, options_)) return;
    best->guard = macro;
    best->guarded_patch = problem_.source.patch(edits);
  }

  const Problem& problem_;
  const Goal& goal_;
  Runner& runner_;
  const FixProgress& progress_;
  ParserClient& passes_;
  std::stop_token stop_;
  Fixes& found_;
  OutputChecker checker_;
  const BuildOptions options_ = problem_.options();
  std::deque<oracle::Build> ahead_;
  bool was_rejected_ = false;
};

}  // namespace

void find_fixes(const Problem& problem, Runner& runner, const FixProgress& progress, ParserClient& passes,
                const std::stop_token& stop, const std::stop_token& stop_check, Fixes& found) {
  progress.on_step("building the original");
  const Goal goal = learn_goal(problem, runner, stop);
  found = {.original = goal.original,
           .original_fails = goal.original_fails,
           .is_judged_by_script = runner.target().is_script(),
           .limits = goal.limits};
  if (!goal.original_fails) return;
  runner.fit_jobs(goal.limits.memory, stop);
  FixFinder(problem, goal, runner, progress, passes, stop, stop_check, found).run();
  found.builds = runner.new_builds() + runner.unused_builds();
}

}  // namespace clshrink
