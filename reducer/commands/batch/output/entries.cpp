#include <algorithm>
#include <nlohmann/json.hpp>

#include "oracle/json.h"
#include "reducer/commands/batch/output/summary.h"
#include "reducer/commands/batch/record.h"

namespace clshrink::batch {
namespace {

using nlohmann::json;

std::string verdict_in_words(const Record& record) {
  if (!record.skip_reason.empty()) return "set aside: " + record.skip_reason;
  if (record.state == Record::State::unchecked) return "not checked";
  if (!record.outage.empty()) return "not checked again: " + record.outage;
  if (record.state == Record::State::builds) return "builds in " + to_string(record.cost);
  if (record.state == Record::State::source_error && !record.message.empty()) return "source error: " + record.message;
  return to_string(record.signature);
}

json entry_json(const Entry& entry, const Record& record) {
  json to = entry.label;
  to.update({{"name", entry.name}, {"status", record.status()}, {"now", verdict_in_words(record)}});
  to["checked"] = !record.lacks_check();
  if (record.state != Record::State::unchecked) to["seconds"] = record.cost.wall_time;
  if (record.state > Record::State::builds) oracle::put_signature(to, record.signature);
  return to;
}

// One for each target, with each compiler's versions in their order.
json targets_json(const Batch& batch) {
  std::map<std::string, CompilerVersion> compilers;
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry) {
    const std::string& target = batch.entries[entry].label.target;
    if (!target.empty() && compilers[target].name.empty()) compilers[target] = batch.records[entry].compiler;
  }
  std::vector<std::pair<std::string, CompilerVersion>> sorted(compilers.begin(), compilers.end());
  std::ranges::stable_sort(sorted, is_listed_before, [](const auto& pair) { return pair.second; });
  json list = json::array();
  for (const auto& [target, compiler] : sorted) list.push_back({{"target", target}, {"compiler", to_string(compiler)}});
  return list;
}

json versions_json(const Batch& batch) {
  json list = json::array();
  for (std::size_t row = 0; row < batch.rows.size(); ++row) {
    const Label& label = batch.entries[batch.rows[row].front()].label;
    if (const std::vector<std::string> history = batch.versions_in(row).history(); !history.empty())
      list.push_back({{"input", label.input}, {"options", label.options}, {"history", history}});
  }
  return list;
}

json replaced_compilers(const Batch& batch) {
  std::map<std::string, json> replaced;
  for (std::size_t index = 0; index < batch.entries.size(); ++index) {
    const Entry& entry = batch.entries[index];
    if (!entry.earlier) continue;
    const Record &before = entry.earlier->record, &now = batch.records[index];
    if (before.compiler_fingerprint.empty() || now.compiler_fingerprint.empty() ||
        (before.compiler_fingerprint == now.compiler_fingerprint && now.has_same_programs.value_or(true)))
      continue;
    replaced[entry.label.target] = {
        {"target", entry.label.target}, {"before", to_string(before.compiler)}, {"now", to_string(now.compiler)}};
  }
  json list = json::array();
  for (auto& [target, item] : replaced) list.push_back(std::move(item));
  return list;
}

void add_changes(json& summary, const Batch& batch) {
  summary["changes"] = {{"new", json::array()}, {"fixed", json::array()}, {"changed", json::array()}};
  summary["same"] = json::array();
  summary["replaced_compilers"] = replaced_compilers(batch);
  for (std::size_t index = 0; index < batch.entries.size(); ++index) {
    const Entry& entry = batch.entries[index];
    const Change change = change_of(entry, batch.records[index]);
    if (change == Change::none) continue;
    const std::string name(to_string(change));
    json& listed = summary["entries"][index];
    listed["change"] = name;
    if (entry.earlier) listed["before"] = verdict_in_words(entry.earlier->record);
    (change == Change::same ? summary["same"] : summary["changes"][name]).push_back(listed);
  }
  // A failure matters more than a cost that has grown.
  std::ranges::stable_partition(summary["changes"]["new"].get_ref<json::array_t&>(),
                                [](const json& entry) { return entry["status"] != "builds"; });
}

}  // namespace

void add_entries(json& summary, const Batch& batch, const std::vector<Finding>& findings) {
  json entries = json::array();
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry)
    entries.push_back(entry_json(batch.entries[entry], batch.records[entry]));
  for (std::size_t finding = 0; finding < findings.size(); ++finding)
    for (const std::size_t entry : findings[finding]) entries[entry]["finding"] = finding + 1;
  summary["entries"] = std::move(entries);
  summary["targets"] = targets_json(batch);
  summary["versions"] = versions_json(batch);
  if (batch.has_baseline) add_changes(summary, batch);
}

}  // namespace clshrink::batch
