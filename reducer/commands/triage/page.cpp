#include "reducer/commands/triage/page.h"

#include <nlohmann/json.hpp>

#include "oracle/base/text.h"
#include "reducer/commands/profile/views.h"
#include "reducer/commands/triage/conclusion.h"
#include "reducer/support/storage/files.h"
#include "reducer/support/storage/version.h"
#include "reducer/support/templates/render.h"

namespace clshrink {
namespace {

using nlohmann::json;
using Line = OriginalSource::Line;

// It has no {{&raw}} tag, so every value is escaped.
constexpr const char* triage_template =
#include "reducer/commands/triage/page.html.inc"
    ;

// The page stays quick to open, however little was cut.
constexpr std::size_t max_lines = 500;

json bars_of(const Fixes& found) {
  if (!found.profile || found.fixes.empty()) return {};
  std::vector<Bar> bars{{"as it is", found.profile->input.cost, found.profile->was_input_stopped(),
                         found.original_registers ? to_string(*found.original_registers) : ""}};
  for (const Fix& fix : found.fixes)
    if (fix.is_usable())
      bars.push_back({fix.change.in_full(), fix.cost, false, fix.registers ? to_string(*fix.registers) : ""});
  return bars_view(bars);
}

json listing_of(const std::string& text, bool is_diff) {
  json rows = json::array();
  for (const std::string_view line : passes::split_lines(text)) {
    if (rows.size() == max_lines) return rows.push_back({{"code", "..."}, {"kind", "faint"}}), rows;
    const bool is_header = line.starts_with("--- a/") || line.starts_with("+++ b/") || line.starts_with("@@");
    rows.push_back({{"code", printable(line.substr(0, line.find_first_of("\r\n")))},
                    {"kind", !is_diff                ? "plain"
                             : is_header             ? "faint"
                             : line.starts_with('+') ? "added"
                             : line.starts_with('-') ? "removed"
                                                     : "plain"}});
  }
  return rows;
}

}  // namespace

std::vector<std::string> write_page(const Triaged& triaged, const Problem& problem) {
  const auto& [folder, result, kernel, is_edited] = triaged.reduced;
  Explanation explanation = triaged.explanation;
  explanation.fixes = triaged.fixes;
  // The conclusion has these already.
  explanation.fixes.cause.clear();
  explanation.fixes.multipliers.clear();
  json view{{"kernel", printable(result.spec.kernel.filename().string())},
            {"kernel_file", result.kernel_file()},
            {"version", version()},
            {"conclusion", topics_view(conclusion_of(triaged))},
            {"bars", bars_of(triaged.fixes)},
            {"details",
             topics_view(result.is_worth_a_report() ? topics_of(explanation, Audience::user) : std::vector<Topic>())},
            {"has_report", triaged.report.has_value()},
            {"is_cut", result.is_cut()},
            {"reduced", listing_of(result.is_cut() ? kernel : "", false)},
            {"growth", result.law && triaged.report ? json{{"words", in_words(*result.law)}} : json()}};
  view["has_details"] = !view["details"].empty();
  std::set<Line> changed;
  if (const Fix* best = triaged.fixes.best_source_fix()) {
    const std::string file = std::string(triage_fixes) + '/' + best->name + ".patch";
    view["patch"] = {{"file", file}, {"rows", listing_of(read_file(folder / file), true)}};
    for (const passes::TextEdit& edit : best->edits) changed.insert(problem.source.line_at(edit.offset));
  }
  add_source_views(view, triaged.fixes.profile.get(), problem.source, {problem.surviving_lines, changed});
  return replace_own_files(folder, "page", {{triage_page, render(triage_template, view)}});
}

}  // namespace clshrink
