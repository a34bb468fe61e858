// The summary in the files that a CI system reads, and the one that a project commits.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "oracle/base/text.h"
#include "reducer/commands/batch/output/summary.h"
#include "reducer/support/templates/render.h"

namespace clshrink::batch {
namespace {

using nlohmann::json;

constexpr const char* junit_template =
#include "reducer/commands/batch/output/junit.xml.inc"
    ;
// Users' text stands in blocks of HTML, where Markdown is not interpreted as long as there is no empty line.
constexpr const char* markdown_template =
#include "reducer/commands/batch/output/summary.md.inc"
    ;

// XML has no control characters, even escaped.
json texts_of(const json& entry) {
  json texts;
  for (const char* key : {"input", "options", "target", "now", "before"})
    texts[key] = as_one_line(entry.value(key, ""));
  return texts;
}

bool is_trouble(const json& entry) { return entry["status"] != "builds" && entry["status"] != "unchecked"; }

// The element within its <testcase>. With a baseline only what is new or was not checked fails, as with the exit
// status.
std::string element_of(const json& entry) {
  const std::string change = entry.value("change", "");
  if (!entry["checked"]) return "error";
  if (change == "same" || change == "changed") return "skipped";
  if (entry["status"] == "set-aside") return "error";
  return is_trouble(entry) || change == "new" ? "failure" : "";
}

std::string junit_of(const json& summary) {
  constexpr const char* case_template =
      R"(<testcase classname="{{target}}" name="{{input}}{{#options}} {{options}}{{/options}}" time="{{seconds}}">)"
      R"({{#element}}<{{element}} message="{{#is_known}}A known failure: {{/is_known}}{{now}}">)"
      R"({{now}}</{{element}}>{{/element}}</testcase>)";  // GitLab shows only the text, and Jenkins the message
  std::map<std::string, std::size_t> counts{
      {"tests", summary["entries"].size()}, {"failure", 0}, {"error", 0}, {"skipped", 0}};
  std::string cases;
  for (const json& entry : summary["entries"]) {
    const std::string element = element_of(entry);
    ++counts[element];
    json view = texts_of(entry);
    view.update({{"element", element},
                 {"is_known", element == "skipped" && is_trouble(entry)},
                 {"seconds", fmt::format("{:.3f}", entry.value("seconds", 0.0))}});
    cases += render(case_template, view) + '\n';
  }
  json view = counts;
  view["cases"] = std::move(cases);
  return render(junit_template, view);
}

std::string markdown_of(const json& summary) {
  constexpr std::size_t max_rows = 100;  // GitHub takes 1 MB
  const bool has_baseline = summary.contains("changes");
  json rows = json::array(), replaced = json::array();
  std::size_t count = 0;
  const auto add = [&](const json& entry, const char* mark) {
    if (++count <= max_rows) rows.emplace_back(texts_of(entry))["mark"] = entry[mark];
  };
  for (const json& entry : summary["entries"])
    if (!entry["checked"]) add(entry, "status");
  if (has_baseline) {
    for (const char* change : {"new", "changed", "fixed"})
      for (const json& entry : summary["changes"][change]) add(entry, "change");
    for (const json& item : summary["replaced_compilers"]) replaced.push_back(as_one_line(replacement_in_words(item)));
  } else {
    for (const json& entry : summary["entries"])
      if (is_trouble(entry) && entry["checked"]) add(entry, "status");
  }
  const std::string failures = counted(summary["findings"].size(), "distinct failure");
  return render(markdown_template,
                {{"headline", has_baseline ? changes_in_words(summary) : failures},
                 {"counts", fmt::format("{} of {} build, and the batch has found {}.", summary["builds"].size(),
                                        counted(summary["inputs"], "input"), failures)},
                 {"is_stopped", summary["status"] == "stopped"},
                 {"replaced", replaced},
                 {"has_rows", count > 0},
                 {"rows", rows},
                 {"left_out", count > max_rows ? json(count - max_rows) : json(false)}});
}

// With nothing that differs from run to run, so that it makes a short diff.
json known_failures_of(const json& summary) {
  json failures = json::array();
  for (const json& entry : summary["entries"]) {
    if (!is_trouble(entry) || !entry["checked"]) continue;
    json& failure = failures.emplace_back();
    for (const char* key : {"input", "options", "target", "status", "signature_parts"})
      if (entry.contains(key)) failure[key] = entry[key];
    if (failure.contains("signature_parts")) failure["signature_parts"].erase("hot_spot");
  }
  return {{"failures", failures}};
}

}  // namespace

void write_files_for_ci(const json& summary, const std::filesystem::path& folder) {
  write_file(folder / batch_file::junit, junit_of(summary));
  write_file(folder / batch_file::markdown, markdown_of(summary));
  write_json(folder / batch_file::known_failures, known_failures_of(summary), batch_file::known_failures_format);
}

}  // namespace clshrink::batch
