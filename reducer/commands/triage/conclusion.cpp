#include "reducer/commands/triage/conclusion.h"

#include <fmt/format.h>

#include "oracle/base/text.h"
#include "reducer/engine/failure/blame.h"

namespace clshrink {
namespace {

using Lines = std::vector<std::string>;

Lines what_is_wrong(const Triaged& triaged) {
  constexpr std::size_t max_sources = 4;
  const Result& result = triaged.reduced.result;
  const std::string kernel = result.spec.kernel.filename(), target = describe(result.spec.target, result.facts);
  // A slow build may end in a crash, which then is what is wrong.
  const bool is_about_cost = !result.has_kernel() || triaged.reduced.failure()->policy().comes_from_size;
  Lines lines = is_about_cost ? triaged.fixes.cause : Lines();
  if (!result.has_kernel()) {
    lines.push_back(triaged.first_look);
  } else if (result.input_cost && triaged.reduced.failure()->limit_crossed()) {
    lines.push_back(fmt::format("Building {} on {} takes {}{}. An empty kernel takes {}.", kernel, target,
                                result.was_input_stopped ? "over " : "", to_string(*result.input_cost),
                                to_string(result.empty_cost)));
  } else {
    // A signature has lost the names and numbers that tell the user which mistake to look for.
    const Blame blame = blame_for(result.spec.target, result.verdict);
    const bool shows_own_words =
        (blame == Blame::unexplained || blame == Blame::kernel) && !result.input_message.empty();
    lines.push_back(fmt::format("{} fails on {}:", kernel, target));
    lines.push_back(shows_own_words ? result.input_message : to_string(result.verdict.signature));
    if (result.verdict.mismatch && !result.input_message.empty()) lines.push_back(result.input_message);
  }
  if (result.reproduced < result.attempts)
    lines.push_back(fmt::format("The failure came in only {} of {} builds, of this kernel and of smaller ones.",
                                result.reproduced, result.attempts));
  const Lines& sources = triaged.explanation.sources;
  for (std::size_t at = 0; at < sources.size() && sources.size() <= max_sources; ++at)
    lines.push_back((at == 0 ? "The reduced kernel comes from " : "and from ") + sources[at]);
  for (const auto& [what, where] : triaged.explanation.constructs)
    lines.push_back(
        fmt::format("The reduced kernel needs {} to fail{}.", what, where.empty() ? "" : " (" + where + ")"));
  std::ranges::move(result.when_it_builds(), std::back_inserter(lines));
  return lines;
}

Lines whose_fault(const Triaged& triaged) {
  if (!triaged.reduced.result.has_kernel()) return {"Not known, as the reduction has not begun."};
  Lines lines;
  for (const Remark& fault : triaged.explanation.own_faults)
    lines.push_back("Probably the kernel's. " + fault.in_full() + '.');
  return lines.empty() ? fault_in(triaged.reduced.result).lines : lines;
}

Lines what_to_change(const Triaged& triaged) {
  const Fixes& found = triaged.fixes;
  const auto usable = std::ranges::find_if(found.fixes, &Fix::is_usable);
  const Fix* best = found.best_source_fix() != nullptr ? found.best_source_fix()
                    : usable != found.fixes.end()      ? &*usable
                                                       : nullptr;
  Lines lines;
  if (best == nullptr) {
    lines.emplace_back(found.is_complete ? "No fix was found."
                                         : "No fix was found so far. The same command goes on looking.");
    if (!triaged.explanation.constructs.empty())
      lines.emplace_back(
          "Try to write one of the things that the failure needs in another way. Without any one of them, the reduced "
          "kernel no longer shows it.");
    if (!found.caveat.empty()) lines.push_back(found.caveat);
  } else {
    lines.push_back(
        fmt::format("Use {}{}.", best->change.what, best->change.where.empty() ? "" : " for " + best->change.where));
    std::ranges::move(best->patch.preview(), std::back_inserter(lines));
    lines.push_back(fmt::format("With that, {}{}.{}", found.is_judged_by_script ? "" : "it ", found.effect_of(*best),
                                best->turns_optimiser_off ? " Without optimisation, it will run more slowly." : ""));
    if (best->registers) lines.push_back(fmt::format("It then needs {}.", found.registers_of(*best)));
    if (const auto cheapest = std::ranges::find(found.fixes, best->name + "-cheapest", &Fix::name);
        cheapest != found.fixes.end() && cheapest->is_usable())
      lines.push_back(
          fmt::format("With {}.patch, which changes more, it {}.", cheapest->name, found.effect_of(*cheapest)));
    if (best->has_patch()) {
      const std::filesystem::path folder = triaged.reduced.folder / triage_fixes;
      lines.emplace_back(best->output.outcome == OutputCheck::Outcome::same ? "Its output is the same."
                                                                            : "Its output is not checked.");
      lines.push_back("    " + best->output.detail + '.');
      lines.push_back("To apply it: " + best->patch.how(folder / (best->name + ".patch")));
      if (!best->guard.empty())
        lines.push_back(
            fmt::format("{}-guarded.patch beside it changes the code for this vendor's compiler alone.", best->name));
    }
  }
  for (const Remark& advice : found.advice) lines.push_back("In your host program: " + advice.in_full() + '.');
  return lines;
}

std::string where_to_send(const WrittenReport& report, const Result& result) {
  const std::string text = (report.folder / "report.md").string();
  if (report.sending == Sending::not_advised)
    return fmt::format(
        "Nothing, unless you find that the compiler's message is wrong. For that case, the report is {}.", text);
  return fmt::format("{} {}, with {}{} and repro.zip from that folder, to {}",
                     report.sending == Sending::advised ? "Send" : "If you want to report it, send", text,
                     result.law ? "growth.png, " : "", report.kernel_attachment,
                     report.tracker.empty() ? "the maker of the compiler." : report.tracker);
}

Lines what_to_send(const Triaged& triaged) {
  const Result& result = triaged.reduced.result;
  Lines lines;
  if (!result.is_cut() && triaged.report) lines.emplace_back("The search has found nothing to cut from your kernel.");
  if (result.is_cut()) {
    lines.push_back(fmt::format("{} fails in the same way, in {} and {} tokens. Your kernel has {} tokens{}.",
                                (triaged.reduced.folder / result.kernel_file()).string(),
                                counted(result.after.lines, "line"), result.after.tokens, result.before.tokens,
                                result.files.size() > 1 ? " with its headers" : ""));
  }
  if (const std::optional<WrittenReport>& report = triaged.report) {
    lines.insert(report->sending == Sending::not_advised ? lines.begin() : lines.end(), where_to_send(*report, result));
    lines.emplace_back(triaged.is_anonymous
                           ? "The report that triage wrote is anonymous. Besides the shape of the code, it holds:"
                           : "The report that triage wrote has names from your code. --anonymise takes them out.");
    for (const std::string& kept : report->kept) lines.push_back("    " + kept);
    for (const std::string& warning : report->warnings)
      if (!warning.starts_with(own_fault_warning)) lines.push_back(warning);
  } else {
    lines.push_back(fmt::format("There is no report: {}{}", triaged.why_no_report,
                                triaged.why_no_report.ends_with('.') ? "" : "."));
    if (result.status != Result::Status::finished) lines.emplace_back("Run the same command again to go on.");
  }
  return lines;
}

}  // namespace

std::vector<Topic> conclusion_of(const Triaged& triaged) {
  std::vector<Topic> topics{{"What is wrong", what_is_wrong(triaged)},
                            {"Whose fault it is", whose_fault(triaged)},
                            {"What to change", what_to_change(triaged)},
                            {"What to send", what_to_send(triaged)}};
  if (!triaged.failed_steps.empty()) topics.push_back({"What could not be done", triaged.failed_steps});
  return topics;
}

}  // namespace clshrink
