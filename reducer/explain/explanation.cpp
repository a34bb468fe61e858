#include "reducer/explain/explanation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "oracle/base/errors.h"
#include "oracle/json.h"
#include "reducer/storage/files.h"
#include "reducer/storage/migrations.h"

namespace clshrink {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Comparison, target, verdict)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Explanation, kernel, own_faults, sources, constructs, comparisons,
                                                route, fixes, caveat)

namespace {

constexpr int format = 2;

using Lines = std::vector<std::string>;

// A vendor does not have the files that `where` cites.
std::string in_words(const Remark& remark, Audience audience) {
  if (remark.where.empty() || audience != Audience::user) return remark.what;
  return fmt::format("{} ({})", remark.what, remark.where);
}

Lines in_words(const std::vector<Remark>& remarks, Audience audience) {
  Lines lines;
  for (const Remark& remark : remarks) lines.push_back(in_words(remark, audience));
  return lines;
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
    lines.emplace_back("There is no other device here. Name further targets with --ocloc, --command or --worker.");
  return lines;
}

Lines workarounds(const Explanation& explanation, Audience audience) {
  const Fixes& found = explanation.fixes;
  Lines lines;
  for (const Fix& fix : found.fixes) {
    const std::string run_time = run_time_in_words(fix.output);
    const Remark output{to_string(fix.output.outcome) + (run_time.empty() ? "" : ", " + run_time + " on PoCL"),
                        fix.output.detail};
    lines.push_back(fmt::format("{}: {}", in_words(fix.change, audience), found.effect_of(fix)));
    if (fix.has_patch()) lines.push_back("  " + in_words(output, audience));
    if (fix.has_patch() && audience == Audience::user)
      lines.push_back("  " + fix.patch.how(explanation.folder / workarounds_folder / (fix.name + ".patch")));
  }
  if (lines.empty() && found.is_complete) lines.emplace_back("No workaround was found.");
  if (!found.fixes.empty() && found.is_judged_by_script && audience == Audience::user)
    lines.emplace_back(script_caveat);
  if (!found.tried_in_vain.empty())
    lines.push_back(fmt::format("Did not help: {}.", fmt::join(found.tried_in_vain, "; ")));
  if (!explanation.caveat.empty()) lines.push_back(explanation.caveat);
  return lines;
}

// Workarounds were tested on the original, so they hold for any reduced kernel.
void take_over(const std::filesystem::path& folder, const Explanation& earlier, Explanation& explanation) {
  if (!explanation.fixes.is_complete) explanation.fixes.take_over(earlier.fixes, folder / workarounds_folder);
  // If the compiler now builds the original, causes that were found with an earlier compiler no longer apply.
  if (!explanation.fixes.original_fails) return explanation.fixes.multipliers.clear();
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
  try {
    nlohmann::json json = read_json(file, format);
    migrate_explanation(json);
    return json.get<Explanation>();
  } catch (const nlohmann::json::exception& error) {
    throw BadInput(
        fmt::format("{} is damaged ({}). Run `clshrink explain` again, or remove it.", file.string(), error.what()));
  }
}

std::vector<Topic> topics_of(const Explanation& explanation, Audience audience) {
  std::vector<Topic> topics{
      {"Not the compiler's fault", in_words(explanation.own_faults, audience)},
      {"Where", audience == Audience::user ? explanation.sources : Lines{}},
      {"What multiplies the cost of the original kernel", in_words(explanation.fixes.multipliers, audience)},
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
