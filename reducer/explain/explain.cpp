#include "reducer/explain/explain.h"

#include "oracle/errors.h"
#include "reducer/explain/inquiry.h"
#include "reducer/reduction/passes_process.h"

namespace clshrink {
namespace {

std::vector<oracle::Target> targets_of(const FurtherTargets& further, const oracle::Target& own) {
  std::vector<oracle::Target> targets;
  for (const auto& compiler : further.compilers)
    targets.push_back({.compiler = compiler, .match = own.match, .sandbox = own.sandbox});
  for (const oracle::Words& worker : further.workers) targets.emplace_back(own).worker = worker;
  for (const oracle::Target& target : targets) oracle::Oracle refuses_bad_input(target);
  return targets;
}

}  // namespace

Explanation explain(const std::filesystem::path& folder, const FurtherTargets& further, PassesProcess& passes,
                    const std::function<void(const std::string&)>& announce, const std::stop_token& stop) {
  const Reduced reduced = read_reduced(folder);
  const std::vector<oracle::Target> named = targets_of(further, reduced.result.job.target);
  announce("reading");
  const Original original(reduced, passes, stop);
  const auto traits = passes.ask(passes::FindTraits{reduced.kernel, reduced.parse_options()}, stop);
  const Inquiry inquiry{reduced, original, read_origins(folder), traits.value_or(passes::Traits{}), announce, stop};

  Explanation explanation{.kernel = reduced.kernel};
  find_sources(inquiry, explanation);
  compare_targets(inquiry, named, explanation);
  try {
    find_workarounds(inquiry, explanation);
    measure_growth(inquiry, explanation);
  } catch (const oracle::UnusableTarget& error) {
    explanation.caveat = "The target cannot be reached here, so not all could be tested.";
    explanation.comparisons.push_back({{"the reduction's own target"}, {"could not be tried", error.what()}});
  }
  write_explanation(folder, explanation);
  return explanation;
}

}  // namespace clshrink
