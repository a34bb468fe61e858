#include "reducer/fix/find_fixes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <future>
#include <ranges>

#include "reducer/fix/advice.h"
#include "reducer/fix/output_checker.h"
#include "reducer/fix/sites.h"
#include "reducer/fix/trial_builder.h"
#include "reducer/fix/vendors.h"
#include "reducer/input/parser_client.h"
#include "reducer/search/ddmin.h"

namespace clshrink {
namespace {

using oracle::Outcome;
using passes::Refactoring;
using Tasks = std::vector<std::function<void()>>;

void run_in_parallel(const Tasks& tasks, unsigned jobs) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> threads;
  while (threads.size() < jobs) {
    threads.push_back(std::async(std::launch::async, [&] {
      for (std::size_t task = next++; task < tasks.size(); task = next++) tasks[task]();
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

// "noinline-no-unroll", and "noinline together with no unrolling"
Fix named_after(const FixSites& sites) {
  std::set<const Refactoring*> used;
  for (const FixSite& each : sites) used.insert(each.refactoring);
  Fix fix;
  for (const Refactoring* refactoring : used) {
    fix.name += (fix.name.empty() ? "" : "-") + refactoring->name;
    fix.change.what += (fix.change.what.empty() ? "" : " together with ") + refactoring->title;
    fix.turns_optimiser_off |= refactoring->name == "optnone";
  }
  return fix;
}

class FixFinder {
 public:
  FixFinder(const Problem& problem, const TrialBuilder& builder, const FixProgress& progress, ParserClient& passes,
            const std::stop_token& stop, Fixes& found)
      : problem_(problem),
        builder_(builder),
        progress_(progress),
        passes_(passes),
        stop_(stop),
        found_(found),
        failure_(failure_of(builder.target(), builder.original())),
        checker_(problem, passes, stop),
        are_builds_quick_(builder.original().cost.wall_time < Seconds(5)) {
    refactorings_ = passes.ask(passes::FindRefactorings{problem.source.text(), problem.parse_options}, stop)
                        .value_or(refactorings_);
  }

  void run(unsigned jobs) {
    Tasks first, second;
    if (failure_->policy().searches_by_cost || builder_.original().outcome == Outcome::resource_limit)
      first.emplace_back([this] { advise(); });
    if (takes_options(builder_.target())) {
      for (const OptionChange& change : option_changes(builder_.options(), problem_.facts))
        first.emplace_back([this, change] { try_options(change); });
    }
    FixSites hints, all;
    for (const Refactoring& refactoring : refactorings_) {
      const FixSites sites = sites_of(refactoring, problem_, *failure_);
      if (sites.empty()) continue;
      if (refactoring.name == "one-kernel") {
        second.emplace_back([this, sites] { try_single_kernels(sites); });
        continue;
      }
      (refactoring.is_hint ? first : second).emplace_back([this, sites, &refactoring] {
        try_sites(sites, refactoring.title);
      });
      if (refactoring.is_hint) hints.insert(hints.end(), sites.begin(), sites.end());
      if (refactoring.name != "optnone") all.insert(all.end(), sites.begin(), sites.end());
    }
    run_in_parallel(first, jobs);
    try_together(hints, "the hints together");
    if (builder_.original().cost.wall_time < Seconds(1) || found_.best_source_fix() == nullptr)
      run_in_parallel(second, jobs);
    if (all.size() > hints.size()) try_together(all, "all rewrites together");
    guard_best();
    found_.is_complete = true;
  }

 private:
  void announce(const std::string& step) {
    const std::scoped_lock lock(mutex_);
    progress_.on_step(step);
  }

  void note_miss(const std::string& change) {
    const std::scoped_lock lock(mutex_);
    found_.tried_in_vain.push_back(change);
    progress_.on_verdict(change + ": no help");
  }

  void note_fix(Fix fix) {
    const std::scoped_lock lock(mutex_);
    progress_.on_verdict(
        fmt::format("{}: builds in {}; {}", fix.change.what, to_string(fix.cost), to_string(fix.output.outcome)));
    found_.add(std::move(fix));
    progress_.on_fix();
  }

  std::optional<Cost> cost_of(const passes::TextEdits& edits, const BuildOptions& options) const {
    const oracle::Verdict verdict = builder_.build(edits, options);
    return verdict.outcome == Outcome::builds ? std::optional(verdict.cost) : std::nullopt;
  }

  void offer(Fix fix, const FixSites& sites, const passes::TextEdits& edits, const Cost& cost) {
    std::set<std::string> functions;
    for (const FixSite& each : sites) functions.insert(each.site->function);
    announce("running the kernel with " + fix.change.what);
    fix.change.where = in_words(sites, problem_.source);
    fix.cost = cost;
    fix.options = builder_.options();
    fix.patch = problem_.source.patch(fix.edits = edits);
    fix.output = checker_.check(edits, functions);
    note_fix(std::move(fix));
  }

  // Only this task uses the parser while others run.
  void advise() {
    announce("looking for what is too large");
    const auto advice =
        find_advice(problem_, [&](const BuildOptions& options) { return builder_.build({}, options); }, passes_, stop_);
    const std::scoped_lock lock(mutex_);
    found_.advice = advice;
    for (const auto& [what, where] : advice) progress_.on_verdict(fmt::format("advice: {} ({})", what, where));
  }

  void try_options(const OptionChange& change) {
    announce("trying " + change.title);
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

  // The most suspect sites first, then more and more; and then as few of those as will do.
  void try_sites(FixSites sites, const std::string& title) {
    announce("trying " + title);
    sites = compatible(sites);
    int builds_left = are_builds_quick_ ? 40 : 14;
    Cost cost;
    const auto works = [&](const FixSites& chosen) {
      const auto found =
          chosen.empty() || --builds_left < 0 ? std::nullopt : cost_of(edits_of(chosen), builder_.options());
      cost = found.value_or(cost);
      return found.has_value();
    };
    std::set<std::size_t> counts{sites.size()};
    for (const int least : {sites.back().suspicion, 3, 1})
      counts.insert(std::ranges::count_if(sites, [&](const FixSite& each) { return each.suspicion >= least; }));
    const auto enough =
        std::ranges::find_if(counts, [&](std::size_t count) { return works({sites.end() - count, sites.end()}); });
    if (enough == counts.end()) return note_miss(title);
    sites = smallest_subset(FixSites(sites.end() - *enough, sites.end()), works);
    offer(named_after(sites), sites, edits_of(sites), cost);
    try_partial_unrolling(sites);
  }

  void try_together(FixSites sites, const std::string& title) {
    const auto is_other = [&](const FixSite& each) { return each.refactoring != sites.front().refactoring; };
    if (found_.best_source_fix() != nullptr || std::ranges::none_of(sites, is_other)) return;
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
      announce(fmt::format("trying to unroll {} times", factor));
      passes::TextEdits edits;
      for (const FixSite& each : sites) {
        const auto larger = each.site->unrolled.upper_bound(factor);
        const passes::TextEdits& own =
            larger == each.site->unrolled.begin() ? each.site->edits : std::prev(larger)->second;
        edits.insert(edits.end(), own.begin(), own.end());
      }
      const auto cost = cost_of(edits, builder_.options());
      if (cost) best = {factor, edits, *cost};
      return cost.has_value();
    });
    if (!best) return;
    const auto& [factor, edits, cost] = *best;
    Fix fix = named_after(sites);
    RE2::Replace(&fix.name, "no-unroll", "partial-unroll");
    RE2::Replace(&fix.change.what, "no unrolling", fmt::format("unrolling only {} times", factor));
    offer(fix, sites, edits, cost);
  }

  // Every kernel has to build alone, or the user would lose one.
  void try_single_kernels(const FixSites& kernels) {
    if (kernels.size() < 2 || !takes_options(builder_.target())) return;
    Fix fix = named_after(kernels);
    for (const FixSite& kernel : std::views::reverse(kernels)) {
      announce(fmt::format("trying {}: {}", fix.change.what, kernel.site->function));
      fix.options = builder_.options() + options_from({"-DONE_KERNEL", "-DKERNEL_" + kernel.site->function});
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
    announce("trying the best fix under the vendor's macro");
    const std::string macro = vendor_macro(builder_.target(), builder_.options(), stop_);
    const passes::TextEdits edits = macro.empty() ? passes::TextEdits() : problem_.source.guarded(best->edits, macro);
    if (edits.empty() || !cost_of(edits, builder_.options())) return;
    best->guard = macro;
    best->guarded_patch = problem_.source.patch(edits);
  }

  const Problem& problem_;
  const TrialBuilder& builder_;
  const FixProgress& progress_;
  ParserClient& passes_;
  std::stop_token stop_;
  Fixes& found_;
  std::shared_ptr<const Failure> failure_;
  OutputChecker checker_;
  bool are_builds_quick_;
  std::vector<Refactoring> refactorings_;
  std::mutex mutex_;
};

}  // namespace

void find_fixes(const Problem& problem, unsigned jobs, const FixProgress& progress, ParserClient& passes,
                const std::stop_token& stop, Fixes& found) {
  progress.on_step("building the original");
  const TrialBuilder builder(problem, stop);
  found.original = builder.original();
  found.original_fails = builder.original_fails();
  found.limits = builder.limits();
  if (!found.original_fails) return;
  const std::uint64_t each = std::max(builder.original().cost.memory * 2, Bytes{1 << 30}).count;
  FixFinder(problem, builder, progress, passes, stop, found)
      .run(std::clamp<std::uint64_t>(problem.default_limits.memory.count / each, 1, jobs));
}

}  // namespace clshrink
