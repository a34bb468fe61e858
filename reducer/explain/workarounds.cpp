// The fixes of `clshrink fix`, as a part of the explanation.
#include <fmt/format.h>

#include "oracle/base/errors.h"
#include "reducer/explain/context.h"
#include "reducer/explain/own_faults.h"
#include "reducer/fix/find_fixes.h"

namespace clshrink {
namespace {

void take_fixes(const ExplainContext& context, const Fixes& found, Explanation& explanation) {
  explanation.tried_in_vain = found.tried_in_vain;
  explanation.advice = found.advice;
  for (const Fix& fix : found.fixes) {
    const std::string run_time = run_time_in_words(fix.output);
    Workaround& workaround = explanation.workarounds.emplace_back(Workaround{fix.change, fix.cost});
    workaround.output = {to_string(fix.output.outcome) + (run_time.empty() ? "" : ", " + run_time + " on PoCL"),
                         fix.output.detail};
    if (fix.patch.diff.empty()) continue;
    workaround.patch = fmt::format("workarounds/{}.patch", fix.name);
    workaround.how = fix.patch.how(context.reduced.folder / workaround.patch);
    explanation.patches[workaround.patch] = fix.patch.diff;
    if (!fix.guard.empty())
      explanation.patches[fmt::format("workarounds/{}-guarded.patch", fix.name)] = fix.guarded_patch.diff;

    const auto is_named = [&](const passes::Outline::Function& function) {
      return function.lacks_definition && found.original.message.find(function.name) != std::string::npos;
    };
    if (fix.name == "static-inline" && std::ranges::any_of(context.original.outline().functions, is_named) &&
        std::ranges::count(explanation.own_faults, inline_without_definition, &Remark::what) == 0)
      explanation.own_faults.push_back({inline_without_definition, fix.change.where});
  }
}

}  // namespace

void find_workarounds(const ExplainContext& context, Explanation& explanation) {
  Fixes found;
  try {
    find_fixes(context.problem, 1, {context.announce, [](const std::string& /*verdict*/) {}, [] {}}, context.passes,
               context.stop, found);
  } catch (const std::runtime_error&) {
    take_fixes(context, found, explanation);
    throw;
  }
  take_fixes(context, found, explanation);
  if (!found.original_fails) {
    explanation.caveat = "The original kernel builds here now, so nothing could be tested. Has the driver changed?";
    explanation.is_complete = false;
  } else if (std::holds_alternative<oracle::Script>(context.problem.spec.target.compiler)) {
    explanation.caveat = "With a test script, \"builds\" only means that the script no longer exits with 0.";
  }
}

}  // namespace clshrink
