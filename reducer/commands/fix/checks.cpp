#include "reducer/commands/fix/checks.h"

#include <algorithm>
#include <utility>

#include "reducer/commands/fix/vendors.h"
#include "reducer/engine/builds/limits.h"

namespace clshrink {

std::future<OutputCheck> FixChecks::start_check(const Fix& fix, const FixSites& sites) {
  if (!checker_) checker_.emplace(search_.problem, search_.passes, search_.stop_check);
  return std::async(std::launch::async, [this, edits = fix.edits, sites] {
    const std::scoped_lock lock(checker_mutex_);
    return checker_->check(edits, sites);
  });
}

void FixChecks::add(Fix fix, const FixSites& sites) {
  const bool waits = goal_.profile && !sites.empty() && language_of(search_.problem.spec.target).has_reference &&
                     std::ranges::all_of(sites, [](const FixSite& each) { return each.refactoring->is_hint(); });
  std::future<OutputCheck> check;
  if (!sites.empty()) {
    search_.on_step("running the kernel with " + fix.change.what);
    check = start_check(fix, sites);
    fix.output = waits ? OutputCheck{.detail = "the search was stopped first"} : check.get();
  }
  if (goal_.profile) fix.share_left = goal_.share_left(fix.cost);

  search_.on_verdict(fmt::format("{}: {}; {}", fix.change.what, found_.effect_of(fix),
                                 waits ? "its output is being checked" : in_words(fix.output.outcome)));
  if (goal_.profile && !sites.empty()) {
    search_.on_verdict("    " + fix.change.where);
    std::ranges::for_each(fix.patch.preview(), search_.on_verdict);
  }
  const std::string name = found_.add(std::move(fix));
  if (waits) running_.emplace_back(name, std::move(check));
  search_.on_fix();
}

void FixChecks::finish() {
  for (auto& [name, check] : std::exchange(running_, {})) {
    Fix& fix = *std::ranges::find(found_.fixes, name, &Fix::name);
    search_.on_step("running the kernel with " + fix.change.what);
    fix.output = check.get();
    search_.on_verdict(fmt::format("{}: {}", fix.change.what, in_words(fix.output.outcome)));
    found_.rank();
    search_.on_fix();
  }
}

void FixChecks::count_registers() {
  const Problem& problem = search_.problem;
  if (!goal_.profile || found_.fixes.empty()) return;
  const BuildOptions verbose = options_for_register_use(problem.facts);
  if (verbose.empty() || !search_.runner.target().takes_options()) return;
  search_.on_step("counting registers");
  const auto use_with = [&](const passes::TextEdits& edits, const BuildOptions& options) {
    const oracle::Build build{.source = problem.source.text(edits),
                              .options = options + verbose,
                              .limits = limits_for_watching(problem.default_limits),
                              .keeps_log = true};
    return register_use_in(search_.runner.build(build, search_.stop_check).log);
  };
  for (Fix& fix : found_.fixes) {
    // With one kernel function for each program, the code stays as it is.
    if (fix.has_patch() && fix.edits.empty()) continue;
    fix.registers = use_with(fix.edits, fix.options);
    if (!fix.registers) return;
  }
  search_.on_fix();
  if (!goal_.profile->was_input_stopped()) found_.original_registers = use_with({}, problem.options());
}

}  // namespace clshrink
