#include "reducer/explain/explain.h"

#include "oracle/base/errors.h"
#include "reducer/explain/context.h"
#include "reducer/explain/own_faults.h"
#include "reducer/input/parser_client.h"

namespace clshrink {
namespace {

std::vector<oracle::Target> targets_of(const FurtherTargets& further, const oracle::Target& own) {
  std::vector<oracle::Target> targets;
  for (const auto& compiler : further.compilers)
    targets.push_back({.compiler = compiler, .match = own.match, .sandbox = own.sandbox, .extension = own.extension});
  // A device that the user has named may run the kernel too.
  for (oracle::Target& target : targets)
    if (std::holds_alternative<oracle::Device>(target.compiler)) target.check = own.check;
  for (const Argv& worker : further.workers) targets.emplace_back(own).worker = worker;
  for (const oracle::Target& target : targets) oracle::Oracle refuses_bad_input(target);
  return targets;
}

}  // namespace

Explanation explain(const std::filesystem::path& folder, const FurtherTargets& further, ParserClient& passes,
                    const std::function<void(const std::string&)>& announce, const std::stop_token& stop) {
  const SavedResult reduced = read_saved_result(folder, stop);
  const std::vector<oracle::Target> named = targets_of(further, reduced.result.spec.target);
  announce("reading");
  const Problem problem = problem_of(reduced, passes, stop);
  const OriginalSource& original = problem.source;
  const auto traits = passes.ask(passes::FindTraits{reduced.kernel, reduced.parse_options()}, stop);
  const ExplainContext context{reduced,
                               problem,
                               original,
                               reduced.is_edited ? std::vector<Origin>() : read_origins(folder),
                               traits.value_or(passes::Traits{}),
                               passes,
                               announce,
                               stop};

  Explanation explanation{.kernel = reduced.kernel};
  find_sources(context, explanation);
  explanation.own_faults = find_own_faults(reduced, passes, stop, [&](const std::vector<passes::Index>& offsets) {
    std::set<OriginalSource::Line> lines;
    for (const passes::Index offset : offsets) lines.insert(context.origin_of(offset));
    return original.in_words(lines);
  });
  try {
    find_multipliers(context, explanation);
    find_needed_constructs(context, explanation);
    compare_targets(context, named, explanation);
    find_workarounds(context, explanation);
    measure_growth(context, explanation);
  } catch (const UnusableTarget& error) {
    explanation.caveat = "The target cannot be reached here, so not all could be tested.";
    explanation.comparisons.push_back({{"the reduction's own target"}, {"could not be tried", error.what()}});
    explanation.is_complete = false;
  } catch (const Interrupted&) {
    explanation.caveat = "The diagnosis was stopped early, so not all was tested.";
    std::erase_if(explanation.comparisons,
                  [](const Comparison& comparison) { return comparison.verdict.what.empty(); });
    explanation.is_complete = false;
  }
  write_explanation(folder, explanation);
  return explanation;
}

}  // namespace clshrink
