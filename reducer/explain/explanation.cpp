#include "reducer/explain/explanation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "oracle/base/errors.h"
#include "oracle/json.h"
#include "reducer/storage/files.h"

namespace clshrink {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remark, what, where)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Comparison, target, verdict)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Workaround, change, cost, patch, how, output)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Growth::Row, count, cost, is_reduced_kernel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Growth, count, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Explanation, kernel, own_faults, sources, multipliers, constructs,
                                                comparisons, route, workarounds, advice, tried_in_vain, caveat, growth)

namespace {

constexpr int format = 1;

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
  Lines lines;
  for (const Workaround& workaround : explanation.workarounds) {
    lines.push_back(fmt::format("{}: builds in {}", in_words(workaround.change, audience), to_string(workaround.cost)));
    if (!workaround.output.what.empty()) lines.push_back("  " + in_words(workaround.output, audience));
    if (audience == Audience::user && !workaround.how.empty()) lines.push_back("  " + workaround.how);
  }
  if (lines.empty()) lines.emplace_back("No workaround was found.");
  if (!explanation.tried_in_vain.empty())
    lines.push_back(fmt::format("Did not help: {}.", fmt::join(explanation.tried_in_vain, "; ")));
  if (!explanation.caveat.empty()) lines.push_back(explanation.caveat);
  return lines;
}

Lines growth(const Explanation& explanation, Audience audience) {
  Lines lines;
  for (const Growth& table : explanation.growth) {
    lines.push_back(in_words(table.count, audience));
    for (const Growth::Row& row : table.rows)
      lines.push_back(fmt::format("{:>10}  {}{}", row.count, row.cost, row.is_reduced_kernel ? "  <- as reduced" : ""));
  }
  return lines;
}

// Workarounds were tested on the original, so they hold for any reduced kernel.
void take_over(const std::filesystem::path& folder, const Explanation& earlier, Explanation& explanation) {
  for (const Workaround& old : earlier.workarounds) {
    const auto is_same = [&](const Workaround& found) { return found.change.what == old.change.what; };
    const bool has_lost_patch = !old.patch.empty() && !std::filesystem::is_regular_file(folder / old.patch);
    if (has_lost_patch || std::ranges::any_of(explanation.workarounds, is_same)) continue;
    explanation.workarounds.push_back(old);
    std::erase(explanation.tried_in_vain, old.change.what);
  }
  if (explanation.advice.empty()) explanation.advice = earlier.advice;
  if (explanation.multipliers.size() < earlier.multipliers.size()) explanation.multipliers = earlier.multipliers;
  if (earlier.kernel != explanation.kernel) return;
  if (explanation.constructs.size() < earlier.constructs.size()) explanation.constructs = earlier.constructs;
  if (explanation.comparisons.size() < earlier.comparisons.size()) explanation.comparisons = earlier.comparisons;
  if (explanation.route.empty()) explanation.route = earlier.route;
  if (explanation.growth.empty()) explanation.growth = earlier.growth;
}

}  // namespace

void write_explanation(const std::filesystem::path& folder, Explanation& explanation) {
  if (const auto earlier = explanation.is_complete ? std::nullopt : read_explanation(folder))
    take_over(folder, *earlier, explanation);
  nlohmann::json json = explanation;
  json["format"] = format;
  FileSet files = explanation.patches;
  files[explanation_file] = to_text(json, 2) + '\n';
  explanation.notes =
      replace_own_files(folder, "explanation", files, explanation.is_complete ? Earlier::removed : Earlier::kept);
}

std::optional<Explanation> read_explanation(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / explanation_file;
  if (!std::filesystem::exists(file)) return std::nullopt;
  try {
    return read_json(file, format).get<Explanation>();
  } catch (const nlohmann::json::exception& error) {
    throw BadInput(
        fmt::format("{} is damaged ({}). Run `clshrink explain` again, or remove it.", file.string(), error.what()));
  }
}

std::vector<Topic> topics_of(const Explanation& explanation, Audience audience) {
  std::vector<Topic> topics{
      {"Not the compiler's fault", in_words(explanation.own_faults, audience)},
      {"Where", audience == Audience::user ? explanation.sources : Lines{}},
      {"What multiplies the cost of the original kernel", in_words(explanation.multipliers, audience)},
      {"What the failure needs: it goes without each of these", in_words(explanation.constructs, audience)},
      {"Other compilers", other_compilers(explanation, audience)},
      {"Workarounds, tested on the original kernel", workarounds(explanation, audience)},
      {"What the host program can do", audience == Audience::user ? in_words(explanation.advice, audience) : Lines{}},
      {"Cost of the reduced kernel", growth(explanation, audience)},
  };
  std::erase_if(topics, [](const Topic& topic) { return topic.lines.empty(); });
  return topics;
}

}  // namespace clshrink
