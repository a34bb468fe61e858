#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "oracle/json.h"
#include "reducer/commands/batch/output/similarity.h"
#include "reducer/commands/batch/output/summary.h"
#include "reducer/commands/profile/views.h"
#include "reducer/support/templates/render.h"

namespace clshrink::batch {
namespace {

using nlohmann::json;

// It has no {{&raw}} tag, so every value is escaped.
constexpr const char* page_template =
#include "reducer/commands/batch/output/page.html.inc"
    ;

// The page stays quick to write and to open, however large the batch. summary.json has everything.
constexpr std::size_t max_listed = 200;
constexpr std::size_t max_code_bytes = 8000;

json listed(const json& list) {
  const auto shown = static_cast<std::ptrdiff_t>(std::min(list.size(), max_listed));
  json view{{"count", list.size()}, {"items", json::array()}, {"any", !list.empty()}};
  for (const json& item : std::ranges::subrange(list.begin(), list.begin() + shown))
    view["items"].push_back(item.is_string() ? json{{"input", item}} : item);
  view["more"] = list.size() > max_listed ? json{{"left_out", list.size() - max_listed}} : json(false);
  return view;
}

// Runs of text, which the template escapes like any other.
json highlighted(std::string_view code) {
  using Kind = Lexeme::Kind;
  static const std::map<Kind, std::string> styles{{Kind::comment, "c"}, {Kind::directive, "d"}, {Kind::string, "s"},
                                                  {Kind::number, "n"},  {Kind::keyword, "k"},   {Kind::type, "t"}};
  json runs = json::array();
  for (const auto& [kind, text] : lexemes_of(code)) {
    const json style = styles.contains(kind) ? json(styles.at(kind)) : json(false);
    if (runs.empty() || runs.back()["style"] != style) runs.push_back({{"style", style}, {"text", ""}});
    runs.back()["text"].get_ref<std::string&>() += text;
  }
  return runs;
}

// Steps in a box of 100 by 100, on a logarithmic scale from the size before to the size after.
std::string plot_of(const json& finding) {
  const double top = std::log1p(finding["before"]["tokens"].get<double>());
  const double bottom = std::log1p(finding["after"]["tokens"].get<double>());
  const double all_builds = std::max(1.0, finding["builds"].get<double>());
  std::string path = "M0 0";
  for (const json& gain : finding["history"]) {
    const double drop = top > bottom ? (top - std::log1p(gain[1].get<double>())) / (top - bottom) : 0;
    path += fmt::format("H{:.1f}V{:.1f}", std::min(100.0, 100 * gain[0].get<double>() / all_builds),
                        100 * std::clamp(drop, 0.0, 1.0));
  }
  return path + "H100";
}

json finding_view(json finding, std::size_t number) {
  const std::string signature = finding["signature"];
  const std::string prefix = finding["outcome"].get<std::string>() + ": ";
  finding.update({{"number", number},
                  {"gist", signature.starts_with(prefix) ? signature.substr(prefix.size()) : signature},
                  {"inputs", listed(finding["inputs"])},
                  {"is_single", finding["count"] == 1},
                  {"is_known", finding["status"] == "known"},
                  {"is_partial", finding["status"] == "partly-reduced"}});
  if (!finding.contains("kernel")) return finding;
  const std::string code = finding["code"];
  finding.update({{"runs", highlighted(std::string_view(code).substr(0, max_code_bytes))},
                  {"is_cut", code.size() > max_code_bytes},
                  {"plot", plot_of(finding)},
                  {"options", to_string(oracle::options_in(finding, "needed_options"))},
                  {"time", to_string(Seconds(finding["seconds"].get<double>()))}});
  finding.erase("history");
  return finding;
}

json costliest_view(const json& summary) {
  std::vector<Bar> bars;
  for (const json& build : summary.value("costliest", json::array()))
    bars.push_back({build["input"], build["cost"], build["stopped"]});
  return bars.empty() ? json() : bars_view(bars, false);
}

json changes_view(const json& summary) {
  if (!summary.contains("changes")) return false;
  json all = json::array(), replaced = json::array();
  for (const char* change : {"new", "changed", "fixed"})
    all.insert(all.end(), summary["changes"][change].begin(), summary["changes"][change].end());
  for (const json& item : summary["replaced_compilers"]) replaced.push_back(replacement_in_words(item));
  const std::size_t count = summary["changes"]["new"].size();
  return {{"headline", count == 0 ? "Nothing new" : fmt::format("{} new", count)},
          {"counts", changes_in_words(summary)},
          {"replaced", replaced},
          {"list", listed(all)}};
}

}  // namespace

std::string page_of(const json& summary) {
  std::string updated = summary["updated"];
  updated.replace(updated.find('T'), 1, " ");
  json view{{"version", summary["clshrink"]},
            {"updated", updated.substr(0, updated.rfind(':'))},
            {"is_" + summary["status"].get<std::string>(), true},
            {"input_count", summary["inputs"]},
            {"finding_count", summary["findings"].size()},
            {"has_findings", !summary["findings"].empty()},
            {"has_one_finding", summary["findings"].size() == 1},
            {"changes", changes_view(summary)},
            {"grid", grid_of(summary)},
            {"bars", costliest_view(summary)},
            {"findings", json::array()}};
  std::size_t failing = 0;
  for (const json& finding : summary["findings"]) {
    view["findings"].push_back(finding_view(finding, view["findings"].size() + 1));
    failing += finding["count"].get<std::size_t>();
  }
  view["failing_count"] = failing;
  for (const char* list : {"outages", "rechecks", "builds", "source_errors", "set_aside", "not_replayed", "unchecked",
                           "met_while_reducing"})
    view[std::string("all_") + list] = listed(summary[list]);
  return render(page_template, view);
}

}  // namespace clshrink::batch
