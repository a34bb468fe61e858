#include "reducer/commands/batch/output/summary.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "oracle/base/errors.h"
#include "oracle/json.h"
#include "reducer/engine/blow_up/measure/tuning.h"
#include "reducer/engine/result/result.h"
#include "reducer/support/storage/version.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using State = Record::State;

std::optional<Result> saved_result(const fs::path& folder) try {
  Result result = read_result(folder);
  return result.has_kernel() ? std::optional(std::move(result)) : std::nullopt;
} catch (const BadInput&) {
  return std::nullopt;  // its reduction has not begun
}

json extent_json(const Extent& extent) {
  return {{"lines", extent.lines}, {"tokens", extent.tokens}, {"bytes", extent.bytes}};
}

void add_reduction(json& finding, const fs::path& batch_folder, const fs::path& folder) {
  const std::optional<Result> result = saved_result(batch_folder / folder);
  if (!result || !fs::exists(batch_folder / folder / result->kernel_file())) return;
  finding.update({{"status", result->status == Result::Status::finished ? "reduced" : "partly-reduced"},
                  {"folder", folder.string()},
                  {"kernel", (folder / result->kernel_file()).string()},
                  {"code", read_file(batch_folder / folder / result->kernel_file())},
                  {"before", extent_json(result->before)},
                  {"after", extent_json(result->after)},
                  {"builds", result->builds},
                  {"seconds", result->time.count()},
                  {"history", result->history}});
  oracle::put_options(finding, "needed_options", result->needed_options);
  if (fs::exists(batch_folder / folder / "report")) finding["report"] = (folder / "report").string();
}

json finding_json(const Batch& batch, const Finding& finding) {
  const Entry& entry = batch.entries[finding.front()];
  const Record& record = batch.records[finding.front()];
  json to{{"outcome", to_string(record.outcome)},
          {"message", record.message},
          {"own_faults", record.own_faults},
          {"target", entry.settings->target},
          {"status", record.is_known ? "known" : "not-reduced"},
          {"count", finding.size()},
          {"input", entry.name},
          {"job", spec_to_json(entry.spec())}};
  oracle::put_signature(to, record.signature);
  std::set<std::string> targets;
  for (const std::size_t member : finding) {
    to["inputs"].push_back(batch.entries[member].name);
    targets.insert(batch.entries[member].label.target);
  }
  to["targets"] = targets;
  add_reduction(to, batch.folder, result_folder_of(entry, record));
  return to;
}

// The smallest kernel for each failure that no input shows.
json met_while_reducing(const Batch& batch) {
  std::set<std::pair<std::string, std::string_view>> found;
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry)
    if (batch.records[entry].is_failure())
      found.emplace(to_string(batch.records[entry].signature), batch.entries[entry].settings->target);

  std::map<std::pair<std::string, std::string_view>, json> smallest;
  for (std::size_t index = 0; index < batch.entries.size(); ++index) {
    if (!batch.records[index].met_others) continue;
    const Entry& entry = batch.entries[index];
    const fs::path folder = result_folder_of(entry, batch.records[index]);
    for (const OtherFailure& other : saved_result(batch.folder / folder).value_or(Result()).other_failures) {
      if (found.contains({other.signature, entry.settings->target})) continue;
      json& kept = smallest[{other.signature, entry.settings->target}];
      if (!kept.is_null() && kept["bytes"] <= other.bytes) continue;
      kept = {{"outcome", other.outcome}, {"signature", other.signature}, {"target", entry.settings->target},
              {"input", entry.name},      {"bytes", other.bytes},         {"kernel", (folder / other.kernel).string()}};
    }
  }
  json list = json::array();
  for (auto& [failure, other] : smallest) list.push_back(std::move(other));
  return list;
}

// Of the entries that build, and of those that were stopped at a limit.
json costliest_builds(const Batch& batch) {
  constexpr std::size_t max_listed_builds = 10;
  std::multimap<double, std::size_t, std::greater<>> by_cost;
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry) {
    const Record& record = batch.records[entry];
    const bool is_stopped =
        record.is_failure() && (record.outcome == oracle::Outcome::time || record.outcome == oracle::Outcome::memory);
    if ((record.state != State::builds && !is_stopped) || record.cost.memory == Bytes{}) continue;
    by_cost.emplace(
        record.cost.cpu_time / tuned::time_like_a_gigabyte + amount_of(Resource::memory, record.cost) / (1 << 30),
        entry);
    if (by_cost.size() > max_listed_builds) by_cost.erase(std::prev(by_cost.end()));
  }
  json list = json::array();
  for (const auto& [cost, entry] : by_cost)
    list.push_back({{"input", batch.entries[entry].name},
                    {"cost", batch.records[entry].cost},
                    {"stopped", batch.records[entry].is_failure()}});
  return list;
}

json recheck_json(const Batch& batch, const EarlierFinding& earlier) {
  const auto [status, entry] = recheck_of(batch, earlier);
  return {{"status", status},
          {"input", earlier.name},
          {"signature", to_string(earlier.signature)},
          {"signature_now", to_string(batch.records[entry].signature)}};
}

void list_apart(json& summary, const Batch& batch, std::size_t entry) {
  const Record& record = batch.records[entry];
  const std::string& name = batch.entries[entry].name;
  const auto remark = batch.remarks.find(entry);
  if (!record.skip_reason.empty()) {
    summary["set_aside"].push_back({{"input", name}, {"message", record.skip_reason}});
  } else if (record.state == State::source_error) {
    summary["source_errors"].push_back({{"input", name}, {"message", record.message}});
  } else if (record.state == State::builds && batch.launch_mistakes.contains(entry)) {
    summary["source_errors"].push_back({{"input", name}, {"message", batch.launch_mistakes.at(entry)}});
  } else if (record.state == State::builds && remark != batch.remarks.end()) {
    summary["not_replayed"].push_back({{"input", name}, {"message", remark->second}});
  } else if (!record.is_failure()) {
    summary[record.state == State::builds ? "builds" : "unchecked"].push_back(name);
  }
}

}  // namespace

json summary_of(const Batch& batch, std::string_view status, const std::vector<std::string>& outages) {
  json summary{{"clshrink", version()},
               {"status", status},
               {"updated", fmt::format("{:%FT%T%z}", fmt::localtime(Clock::to_time_t(Clock::now())))},
               {"inputs", batch.entries.size()},
               {"outages", outages},
               {"costliest", costliest_builds(batch)},
               {"met_while_reducing", met_while_reducing(batch)}};
  for (const char* list : {"findings", "rechecks", "builds", "source_errors", "set_aside", "not_replayed", "unchecked"})
    summary[list] = json::array();
  const std::vector<Finding> findings = findings_of(batch);
  for (const Finding& finding : findings) summary["findings"].push_back(finding_json(batch, finding));
  add_entries(summary, batch, findings);
  for (const EarlierFinding& earlier : batch.earlier) summary["rechecks"].push_back(recheck_json(batch, earlier));
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry) list_apart(summary, batch, entry);
  return summary;
}

}  // namespace clshrink::batch
