#include "reducer/reduction/journal.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "oracle/json.h"

namespace clshrink {
namespace {

constexpr int format = 1;

// FNV-1a, since std::hash may change between releases.
std::string key_of(const oracle::Build& build) {
  const std::string settings = to_text(nlohmann::json{build.options, build.limits, build.cold});
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::string* part : {&settings, &build.source}) {
    for (const unsigned char byte : *part) hash = (hash ^ byte) * 0x100000001b3;
  }
  return fmt::format("{:016x}-{}", hash, build.source.size());
}

}  // namespace

Journal::Journal(const std::filesystem::path& file, Compiler compiler)
    : compiler_(std::move(compiler)), file_(file, O_WRONLY | O_CREAT | O_APPEND) {
  const std::string text = read_file(file);
  // A kill or a full disk can cut the last line short.
  std::filesystem::resize_file(file, text.rfind('\n') + 1);
  std::istringstream lines(text.substr(0, text.rfind('\n') + 1));
  for (std::string line; std::getline(lines, line);) {
    const auto entry = nlohmann::json::parse(line, nullptr, false);
    if (!entry.is_object() || entry.value("format", 0) != format) continue;
    const auto verdict = entry.at("verdict").get<oracle::Verdict>();
    entries_[entry.at("build")].recorded.push_back(verdict);
    ++builds_;
    compiler_time_ += verdict.cost.wall_time;
  }
}

oracle::Verdict Journal::build(const oracle::Build& build, const std::stop_token& stop, unsigned slot) {
  const std::string key = key_of(build);
  std::unique_lock lock(mutex_);
  const auto known = entries_.find(key);
  replaying_ = known != entries_.end() && known->second.replayed < known->second.recorded.size();
  if (replaying_) return known->second.recorded[known->second.replayed++];

  lock.unlock();
  oracle::Verdict verdict = compiler_(slot, build, stop);
  if (verdict.outcome == oracle::Outcome::builds) verdict.log.clear();
  const nlohmann::json entry{{"format", format}, {"build", key}, {"verdict", verdict}};
  lock.lock();
  ++builds_;
  compiler_time_ += verdict.cost.wall_time;
  file_.write(to_text(entry) + '\n');
  // As a later run will read it, so that both derive the same limits from its cost.
  return entry.at("verdict").get<oracle::Verdict>();
}

int Journal::builds() const {
  const std::scoped_lock lock(mutex_);
  return builds_;
}

oracle::Seconds Journal::compiler_time() const {
  const std::scoped_lock lock(mutex_);
  return compiler_time_;
}

bool Journal::is_replaying() const {
  const std::scoped_lock lock(mutex_);
  return replaying_;
}

}  // namespace clshrink
