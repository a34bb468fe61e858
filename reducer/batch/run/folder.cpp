#include "reducer/batch/run/folder.h"

#include <unordered_map>

#include "reducer/batch/run/carry_over.h"

namespace clshrink::batch {

namespace fs = std::filesystem;
using State = Record::State;

namespace {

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

  read_all_records(batch.folder / batch_file::records, [&](Digest key, const Label& /*label*/, Record record) {
    record.skip_reason.clear();
    record.outage.clear();
    record.is_known = false;
    if (const auto known = indices.find(key); known != indices.end()) batch.records[known->second] = std::move(record);
  });

  for (const auto& [key, index] : indices) {
    const Entry& entry = batch.entries[index];
    Record& record = batch.records[index];
    if (record.state == State::unchecked) continue;
    if (record.stamp != stamp_of(entry, record.headers)) {
      record = {};
    } else if (record.tokens > 0 && !is_intact_result(batch.folder / result_folder_of(entry, record))) {
      record.state = State::failing;
      record.tokens = 0;
    }
  }
}

void close_folder(const Batch& batch, bool is_done) {
  const fs::path records = batch.folder / batch_file::records;
  const RecordLog log(records / (next_name_in(records) + ".jsonl"));
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry)
    if (!batch.records[entry].skip_reason.empty()) log.add(batch.entries[entry], batch.records[entry]);
  if (is_done) fs::remove_all(batch.folder / batch_file::verdicts);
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
