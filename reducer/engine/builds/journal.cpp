#include "reducer/engine/builds/journal.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "oracle/base/json_fields.h"
#include "oracle/json.h"
#include "reducer/support/storage/digest.h"
#include "reducer/support/storage/migrations.h"

namespace clshrink {

void json_fields(Is<Journal::Entry> auto& entry, const auto& field) {
  field("verdict", entry.verdict);
  field("build", entry.build);
  field("kernel", entry.kernel);
  field("command", entry.command);
  field("compiler", entry.compiler);
  field("used_files", entry.used_files);
  field("jobs", entry.jobs);
  field("profiled", entry.profiled);
}

namespace {

constexpr int journal_format = 1;

std::string key_of(const oracle::Build& build) {
  std::string settings = to_text(nlohmann::json{words_of(build.options), build.limits, build.cold});
  if (build.overtime > Seconds()) settings += fmt::format("{}", build.overtime.count());
  settings += shell_quote(build.command);
  if (build.launch) {
    settings += to_text(nlohmann::json{build.launch->global_size, build.launch->local_size});
    for (const oracle::Argument& argument : build.launch->arguments)
      settings += fmt::format("{:x} ", digest_of(argument.bytes));
  }
  return fmt::format("{:016x}-{}", digest_of(settings + build.source), build.source.size());
}

std::string key_without_limits(oracle::Build build) {
  build.limits = {};
  build.cold = true;
  return key_of(build);
}

// What a build that had other limits would have given under these. Nothing if its verdict does not tell.
std::optional<oracle::Verdict> under_limits(const oracle::Verdict& verdict, const Limits& limits) {
  const bool is_over_memory = verdict.cost.memory > limits.memory, is_over_time = verdict.cost.cpu_time > limits.time;
  if (verdict.warm || (is_over_memory && is_over_time)) return std::nullopt;
  if (is_over_memory || is_over_time)
    return cut_off(verdict, is_over_memory ? Resource::memory : Resource::time, limits);
  return verdict.over_limit ? std::nullopt : std::optional(verdict);
}

}  // namespace

Journal::Journal(const std::filesystem::path& file, std::string command, std::string compiler,
                 const AreUnchanged& are_unchanged)
    : file_(file, O_WRONLY | O_CREAT | O_APPEND), command_(std::move(command)), compiler_(std::move(compiler)) {
  const std::string text = read_file(file);
  std::istringstream lines(text);
  std::string last_old_compiler;
  for (std::string line; std::getline(lines, line);) {
    nlohmann::json json = from_text(line);
    if (!json.is_object() || json["format"] != journal_format || !json["verdict"].is_object()) continue;
    if (json["files"].is_object() && are_unchanged(json["files"])) unchanged_.insert(digest_of(to_text(json["files"])));
    // Older fingerprints cannot be compared with today's, so only the verdicts of the last such compiler stay.
    if (const std::string old = json.value("compiler", "");
        !json.contains("used_files") && std::exchange(last_old_compiler, old) != old)
      unused_.clear();
    migrate_journal_entry(json);
    Entry& entry = unused_.emplace_back();
    get_fields(json, entry);
    migrate_verdict(json["verdict"], entry.verdict);
    if (entry.command != command_) continue;
    ++builds_;
    compiler_time_ += entry.verdict.cost.wall_time;
  }
  // A kill or a full disk can cut the last line short.
  if (!text.empty() && !text.ends_with('\n')) file_.write("\n");
  // Verdicts that name no compiler are taken for those of the first that is named.
  const auto first = std::ranges::find_if(unused_, [](const Entry& entry) { return !entry.compiler.empty(); });
  const std::string unnamed = first == unused_.end() ? compiler_ : first->compiler;
  std::erase_if(unused_, [&](const Entry& entry) {
    const bool holds = entry.used_files != 0 ? knows_unchanged(entry.used_files) : entry.command == reduce_command_name;
    return !holds || entry.verdict.was_killed || (entry.compiler.empty() ? unnamed : entry.compiler) != compiler_;
  });
}

const Journal::Entry* Journal::find(const oracle::Build& build) const {
  if (unused_.empty()) return nullptr;
  const std::string key = key_of(build), kernel = key_without_limits(build);
  const Entry* found = nullptr;
  for (const Entry& entry : unused_) {
    if (build.profiled && !entry.profiled) continue;
    if (entry.build == key) return &entry;
    if (found == nullptr && entry.kernel == kernel && under_limits(entry.verdict, build.limits)) found = &entry;
  }
  return found;
}

std::optional<oracle::Verdict> Journal::take(const oracle::Build& build) {
  const Entry* entry = find(build);
  is_replaying_ = is_replaying_ && entry != nullptr;
  if (entry == nullptr) return std::nullopt;
  auto verdict = entry->build == key_of(build) ? entry->verdict : under_limits(entry->verdict, build.limits);
  last_used_files_ = entry->used_files;
  unused_.remove_if([&](const Entry& each) { return &each == entry; });
  return verdict;
}

// True if the list that the run has now is not in the file yet.
bool Journal::add_used_files(const oracle::Verdict& verdict) {
  wants_observation_ = !verdict.used_files.empty() && verdict.outcome != oracle::Outcome::builds;
  const std::size_t known = used_files_.size();
  used_files_.insert(verdict.used_files.begin(), verdict.used_files.end());
  if (verdict.used_files.empty()) digest_of_run_ = 0;
  if (used_files_.size() == known) return false;
  digest_of_run_ = digest_of(to_text(used_files_));
  return unchanged_.insert(digest_of_run_).second;
}

oracle::Verdict Journal::add(const oracle::Build& build, oracle::Verdict verdict, unsigned jobs) {
  nlohmann::json json{{"format", journal_format}};
  if (wants_observation_ && add_used_files(verdict)) json["files"] = used_files_;
  last_used_files_ = digest_of_run_;
  if (verdict.outcome == oracle::Outcome::builds && !build.keeps_log) verdict.log.clear();
  ++builds_;
  compiler_time_ += verdict.cost.wall_time;
  const Entry entry{
      std::move(verdict), key_of(build), key_without_limits(build), command_, compiler_, digest_of_run_, jobs,
      build.profiled};
  put_fields(json, entry);
  file_.write(to_text(json) + '\n');
  return json.at("verdict");
}

std::optional<unsigned> Journal::earlier_jobs() const {
  const auto next = std::ranges::find(unused_, command_, &Entry::command);
  return is_replaying_ && next != unused_.end() ? std::optional(next->jobs) : std::nullopt;
}

}  // namespace clshrink
