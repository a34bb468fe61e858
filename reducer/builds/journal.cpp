#include "reducer/builds/journal.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "oracle/json.h"
#include "reducer/storage/digest.h"

namespace clshrink {
namespace {

constexpr int journal_format = 1;

std::string key_of(const oracle::Build& build) {
  std::string settings = to_text(nlohmann::json{words_of(build.options), build.limits, build.cold});
  if (build.launch) {
    settings += to_text(nlohmann::json{build.launch->global_size, build.launch->local_size});
    for (const oracle::Argument& argument : build.launch->arguments)
      settings += fmt::format("{:x} ", digest_of(argument.bytes));
  }
  return fmt::format("{:016x}-{}", digest_of(settings + build.source), build.source.size());
}

}  // namespace

Journal::Journal(const std::filesystem::path& file, Compiler compiler, unsigned jobs)
    : compiler_(std::move(compiler)), file_(file, O_WRONLY | O_CREAT | O_APPEND), jobs_(jobs) {
  const std::string text = read_file(file);
  // A kill or a full disk can cut the last line short.
  std::filesystem::resize_file(file, text.rfind('\n') + 1);
  std::istringstream lines(text.substr(0, text.rfind('\n') + 1));
  for (std::string line; std::getline(lines, line);) {
    auto entry = from_text(line);
    if (!entry.is_object() || entry["format"] != journal_format || !entry["verdict"].is_object()) continue;
    const auto verdict = entry["verdict"].get<oracle::Verdict>();
    // A coarse signature may stand for another failure than ours, so that build is made again.
    if (!verdict.signature.is_coarse) unreplayed_[entry.value("build", "")].push_back(verdict);
    earlier_jobs_.push_back(entry.value("jobs", 1U));
    ++builds_;
    compiler_time_ += verdict.cost.wall_time;
  }
}

unsigned Journal::jobs() const { return earlier_jobs_.empty() ? jobs_ : earlier_jobs_.front(); }

oracle::Verdict Journal::build(const oracle::Build& build, const std::stop_token& stop, const Speculator& guess) {
  const std::string key = key_of(build);
  const auto known = unreplayed_.find(key);
  replaying_ = known != unreplayed_.end() && !known->second.empty();
  if (replaying_) {
    oracle::Verdict verdict = std::move(known->second.front());
    known->second.pop_front();
    if (!earlier_jobs_.empty()) earlier_jobs_.pop_front();
    return verdict;
  }
  earlier_jobs_.clear();

  oracle::Verdict verdict = compiler_(build, stop, guess);
  if (verdict.outcome == oracle::Outcome::builds) verdict.log.clear();
  const nlohmann::json entry{{"format", journal_format}, {"build", key}, {"jobs", jobs_}, {"verdict", verdict}};
  ++builds_;
  compiler_time_ += verdict.cost.wall_time;
  file_.write(to_text(entry) + '\n');
  // As a later run will read it, so that both derive the same limits from its cost.
  return entry.at("verdict").get<oracle::Verdict>();
}

}  // namespace clshrink
