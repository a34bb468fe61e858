#include "reducer/batch/run/folder.h"

#include <set>
#include <unordered_map>

#include "reducer/builds/runner.h"
#include "reducer/result/result.h"

namespace clshrink::batch {

namespace fs = std::filesystem;
using State = Record::State;

namespace {

bool is_intact(const fs::path& folder) {
  return is_result_folder(folder) && has_saved_kernel(folder, read_result(folder));
}

auto compiler_of(const Entry& entry) {
  return std::pair(entry.settings->target, entry.settings->spec.target.environment);
}

}  // namespace

std::unique_ptr<OpenFile> hold_folder(const fs::path& folder) {
  auto lock = clshrink::hold_folder(folder, "a batch's folder", batch_file::lock);
  fs::create_directories(folder / batch_file::records);
  return lock;
}

void resume(Batch& batch) {
  std::unordered_map<Digest, std::size_t> indices;
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry)
    if (batch.records[entry].skip_reason.empty()) indices[batch.entries[entry].key()] = entry;

  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(batch.folder / batch_file::records), {})) {
    std::size_t offset = 0;
    read_records(file, offset, [&](Digest key, Record record) {
      record.skip_reason.clear();
      record.outage.clear();
      if (const auto known = indices.find(key); known != indices.end())
        batch.records[known->second] = std::move(record);
    });
  }

  for (const auto& [key, index] : indices) {
    const Entry& entry = batch.entries[index];
    Record& record = batch.records[index];
    if (record.state == State::unchecked) continue;
    if (record.stamp != stamp_of(entry, record.headers)) {
      record = {};
    } else if (record.tokens > 0 && !is_intact(batch.folder / result_folder_of(entry, record))) {
      record.state = State::failing;
      record.tokens = 0;
    }
  }
}

Batch witnesses_of(const Batch& batch) {
  const auto effort = [&](std::size_t entry) {
    return std::pair(batch.records[entry].state, batch.records[entry].cost.wall_time);
  };
  std::map<std::pair<std::string, Environment>, std::size_t> quickest;
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry) {
    if (batch.records[entry].state == State::unchecked) continue;
    std::size_t& known = quickest.try_emplace(compiler_of(batch.entries[entry]), entry).first->second;
    if (effort(entry) < effort(known)) known = entry;
  }
  Batch witnesses{batch.folder};
  for (const auto& [compiler, entry] : quickest) witnesses.entries.push_back(batch.entries[entry]);
  witnesses.records.resize(quickest.size());
  return witnesses;
}

void ask_for_fingerprints(Batch& witnesses, const std::stop_token& stop) {
  for (std::size_t entry = 0; entry < witnesses.entries.size(); ++entry) {
    try {
      witnesses.records[entry].compiler_fingerprint = Runner(witnesses.entries[entry].spec().target).fingerprint(stop);
    } catch (const UnusableTarget&) {
      continue;
    }
  }
}

void forget_replaced_compilers(Batch& batch, const Batch& witnesses) {
  std::map<std::pair<std::string, Environment>, std::string> now;
  for (std::size_t entry = 0; entry < witnesses.entries.size(); ++entry)
    now[compiler_of(witnesses.entries[entry])] = witnesses.records[entry].compiler_fingerprint;
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry) {
    const std::string& fingerprint = now[compiler_of(batch.entries[entry])];
    Record& record = batch.records[entry];
    if (record.state != State::unchecked && !fingerprint.empty() && record.compiler_fingerprint != fingerprint)
      record = {};
  }
}

}  // namespace clshrink::batch
