#include "reducer/commands/explain/explain.h"

#include "oracle/base/errors.h"
#include "reducer/commands/explain/context.h"
#include "reducer/commands/explain/own_faults.h"
#include "reducer/commands/fix/find_fixes.h"
#include "reducer/engine/builds/icd.h"
#include "reducer/engine/input/parser_client.h"

namespace clshrink {
namespace {

std::vector<oracle::Target> targets_of(const FurtherTargets& further, const oracle::Target& own) {
  std::vector<oracle::Target> targets;
  for (const auto& compiler : further.compilers)
    targets.push_back({.compiler = compiler,
                       .match = own.match,
                       .sandbox = own.sandbox,
                       .extension = own.extension,
                       .kernel_name = own.kernel_name});
  for (oracle::Target& target : targets) choose_language(target, {});
  // A device that the user has named may run the kernel too.
  for (oracle::Target& target : targets)
    if (target.is_device()) target.check = own.check;
  for (const Argv& worker : further.workers) targets.emplace_back(own).worker = worker;
  for (const oracle::Target& target : targets) const Runner refuses_bad_input(target);
  return targets;
}

// Each on its default device, since an index or a name may mean another device there, or none.
std::vector<oracle::Target> drivers_of(const FurtherTargets& further, const oracle::Target& own) {
  std::vector<oracle::Target> drivers;
  for (const std::filesystem::path& icd : further.icds) {
    drivers.push_back(own.is_device() ? own : oracle::Target{.match = own.match, .sandbox = own.sandbox});
    drivers.back().compiler = {};
    use_icd(drivers.back(), icd);
  }
  return drivers;
}

void find_workarounds(const ExplainContext& context, Explanation& explanation) {
  const oracle::Target& target = context.problem.spec.target;
  Runner runner(target_for_fixes(target), context.jobs);
  runner.keep_journal(context.reduced.journal(target), "explain", context.stop);
  find_fixes({.problem = context.problem,
              .runner = runner,
              .passes = context.passes,
              .stop = context.stop,
              .stop_check = context.stop,
              .on_step = context.announce},
             explanation.fixes);
}

void learn_from_workarounds(const ExplainContext& context, Explanation& explanation) {
  const Fixes& found = explanation.fixes;
  if (!found.original_fails)
    explanation.caveat =
        "The original kernel builds here now, so no workaround could be tested. Has the driver changed?";

  const auto is_blamed = [&](const passes::Outline::Function& function) {
    return function.lacks_definition && found.original.message.find(function.name) != std::string::npos;
  };
  const auto fix = std::ranges::find_if(found.fixes, &Fix::defines_inline);
  if (fix != found.fixes.end() && std::ranges::any_of(context.original.outline().functions, is_blamed) &&
      std::ranges::count(explanation.own_faults, inline_without_definition, &Remark::what) == 0)
    explanation.own_faults.push_back({inline_without_definition, fix->change.where});
}

}  // namespace

std::unique_ptr<Runner> ExplainContext::runner_for(const oracle::Target& target) const {
  auto runner = std::make_unique<Runner>(target, jobs);
  runner->keep_journal(reduced.journal(target), "explain", stop);
  return runner;
}

Explanation explain(const std::filesystem::path& folder, const FurtherTargets& further, unsigned jobs,
                    ParserClient& passes, const std::function<void(const std::string&)>& announce,
                    const std::stop_token& stop, const std::optional<Fixes>& fixes) {
  const SavedResult reduced = read_saved_result(folder, stop);
  const std::vector<oracle::Target> named = targets_of(further, reduced.result.spec.target);
  const std::vector<oracle::Target> drivers = drivers_of(further, reduced.result.spec.target);
  announce("reading");
  const Problem problem = problem_of(reduced, passes, stop);
  const OriginalSource& original = problem.source;
  const auto traits = passes.ask_or_empty(passes::FindTraits{reduced.kernel, reduced.parse_options()}, stop);
  const std::vector<Origin> origins = reduced.is_edited ? std::vector<Origin>() : read_origins(folder);
  const ExplainContext context{reduced, problem, original, origins, traits, passes, announce, stop, jobs};

  Explanation explanation{.kernel = reduced.kernel, .folder = folder};
  find_sources(context, explanation);
  explanation.own_faults = find_own_faults(reduced, passes, stop, [&](const std::vector<passes::Index>& offsets) {
    std::set<OriginalSource::Line> lines;
    for (const passes::Index offset : offsets) lines.insert(context.origin_of(offset));
    return original.in_words(lines);
  });
  try {
    if (fixes) explanation.fixes = *fixes;
    if (!fixes) find_workarounds(context, explanation);
    learn_from_workarounds(context, explanation);
    find_needed_constructs(context, explanation);
    compare_targets(context, named, explanation);
    compare_versions(context, drivers, explanation);
    explanation.is_complete = explanation.fixes.is_complete;
  } catch (const UnusableTarget& error) {
    explanation.caveat = "The target cannot be reached here, so not all could be tested.";
    explanation.comparisons.push_back({{"the reduction's own target"}, {"could not be tried", error.what()}});
  } catch (const Interrupted&) {
    explanation.caveat = "The diagnosis was stopped early, so not all was tested.";
    std::erase_if(explanation.comparisons,
                  [](const Comparison& comparison) { return comparison.verdict.what.empty(); });
  }
  write_explanation(folder, explanation);
  return explanation;
}

}  // namespace clshrink
