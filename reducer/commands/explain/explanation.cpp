#include "reducer/commands/explain/explanation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include <re2/re2.h>
#include "oracle/base/errors.h"
#include "oracle/base/text.h"
#include "oracle/json.h"
#include "reducer/support/storage/files.h"
#include "reducer/support/storage/migrations.h"

namespace clshrink {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Comparison, target, verdict)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Explanation, kernel, own_faults, sources, constructs, comparisons,
                                                route, fixes, caveat)

namespace {

constexpr int format = 2;

using Lines = std::vector<std::string>;

// A vendor does not have the files that `where` cites.
std::string in_words(const Remark& remark, Audience audience) {
  return audience == Audience::user ? remark.in_full() : remark.what;
}

Lines in_words(const std::vector<Remark>& remarks, Audience audience) {
  Lines lines;
  for (const Remark& remark : remarks) lines.push_back(in_words(remark, audience));
  return lines;
}

// A vendor gets the names of the functions, which the kernel in the report may have lost.
Lines sources_for(const Explanation& explanation, Audience audience) {
  if (audience == Audience::user) return explanation.sources;
  Lines functions;
  for (const std::string& source : explanation.sources)
    if (const auto end = source.find("(): "); end != std::string::npos) functions.push_back(source.substr(0, end + 2));
  if (functions.empty() || audience != Audience::vendor) return {};
  return {fmt::format("The kernel was cut from these functions of the original: {}.", fmt::join(functions, ", "))};
}

// "noinline: match_cost()", without the files and lines.
std::string change_for(const Fix& fix, Audience audience) {
  if (audience != Audience::vendor) return in_words(fix.change, audience);
  static const RE2 function(R"((?:^|, )(\w+\(\)) at )");
  Lines functions;
  std::string name;
  for (re2::StringPiece rest(fix.change.where); RE2::FindAndConsume(&rest, function, &name);) functions.push_back(name);
  return functions.empty() ? fix.change.what : fmt::format("{} ({})", fix.change.what, fmt::join(functions, ", "));
}

Lines other_compilers(const Explanation& explanation, Audience audience) {
  Lines lines;
  for (const auto& [target, verdict] : explanation.comparisons) {
    // A command or a worker may hold a password, and so may the error that says why it did not run.
    if (audience == Audience::user) {
      lines.push_back(fmt::format("{}: {}", in_words(target, audience), in_words(verdict, audience)));
    } else if (!verdict.what.starts_with("could not be")) {
      lines.push_back(fmt::format("{}: {}", target.what,
                                  in_words(verdict, audience == Audience::vendor ? Audience::user : audience)));
    }
  }
  if (!explanation.route.empty()) lines.push_back(explanation.route);
  if (lines.empty() && audience == Audience::user)
    lines.emplace_back(
        "There is no other device here. `clshrink explain` takes further targets: --ocloc, --command or --worker.");
  return lines;
}

Lines workarounds(const Explanation& explanation, Audience audience) {
  const Fixes& found = explanation.fixes;
  Lines lines;
  for (const Fix& fix : found.fixes) {
    if (!fix.is_usable()) continue;
    const std::string run_time = run_time_in_words(fix.output);
    const Remark output{in_words(fix.output.outcome) + (run_time.empty() ? "" : ", " + run_time + " on PoCL"),
                        fix.output.detail};
    lines.push_back(fmt::format("{}: {}", change_for(fix, audience), found.effect_of(fix)));
    if (fix.has_patch()) lines.push_back("  " + in_words(output, audience));
    if (fix.registers && audience == Audience::user) lines.push_back("  " + found.registers_of(fix));
    if (fix.has_patch() && audience == Audience::user)
      lines.push_back("  " + fix.patch.how(explanation.folder / workarounds_folder / (fix.name + ".patch")));
  }
  if (!lines.empty() && found.is_judged_by_script && audience == Audience::user) lines.emplace_back(script_caveat);
  if (lines.empty() && found.is_complete) lines.emplace_back("No workaround was found.");
  std::ranges::move(found.misses_in_words(), std::back_inserter(lines));
  if (!explanation.caveat.empty()) lines.push_back(explanation.caveat);
  return lines;
}

// Workarounds were tested on the original, so they hold for any reduced kernel.
void take_over(const std::filesystem::path& folder, const Explanation& earlier, Explanation& explanation) {
  if (!explanation.fixes.is_complete) explanation.fixes.take_over(earlier.fixes, folder / workarounds_folder);
  // If the compiler now builds the original, causes that were found with an earlier compiler no longer apply.
  if (!explanation.fixes.original_fails) return explanation.fixes.cause.clear(), explanation.fixes.multipliers.clear();
  if (earlier.kernel != explanation.kernel) return;
  if (explanation.constructs.size() < earlier.constructs.size()) explanation.constructs = earlier.constructs;
  if (explanation.comparisons.size() < earlier.comparisons.size()) explanation.comparisons = earlier.comparisons;
  if (explanation.route.empty()) explanation.route = earlier.route;
}

}  // namespace

void write_explanation(const std::filesystem::path& folder, Explanation& explanation) {
  if (const auto earlier = explanation.is_complete ? std::nullopt : read_explanation(folder))
    take_over(folder, *earlier, explanation);
  nlohmann::json json = explanation;
  json["format"] = format;
  FileSet files = explanation.fixes.patch_files(workarounds_folder);
  files[explanation_file] = to_text(json, 2) + '\n';
  explanation.notes = replace_own_files(folder, "explanation", files,
                                        [&](const std::string& /*name*/) { return !explanation.fixes.is_complete; });
}

std::optional<Explanation> read_explanation(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / explanation_file;
  if (!std::filesystem::exists(file)) return std::nullopt;
  return read_stored(file, format, "Run `clshrink explain` again, or remove it.", [](nlohmann::json json) {
    migrate_explanation(json);
    return json.get<Explanation>();
  });
}

std::vector<Topic> topics_of(const Explanation& explanation, Audience audience) {
  const Fixes& found = explanation.fixes;
  std::vector<Topic> topics{
      {cause_of_cost,
       audience == Audience::user && !found.cause.empty() ? found.cause : in_words(found.multipliers, audience)},
      {"Not the compiler's fault", in_words(explanation.own_faults, audience)},
      {"Where", sources_for(explanation, audience)},
      {"Removing any one of these makes the failure disappear", in_words(explanation.constructs, audience)},
      {"Other compilers", other_compilers(explanation, audience)},
      {"Workarounds, tested on the original kernel", workarounds(explanation, audience)},
      {"What the host program can do",
       audience == Audience::user ? in_words(explanation.fixes.advice, audience) : Lines{}},
  };
  std::erase_if(topics, [](const Topic& topic) { return topic.lines.empty(); });
  return topics;
}

}  // namespace clshrink
