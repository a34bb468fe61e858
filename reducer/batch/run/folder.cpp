#include "reducer/batch/run/folder.h"

#include <set>
#include <unordered_map>

#include "reducer/result/result.h"

namespace clshrink::batch {

namespace fs = std::filesystem;
using State = Record::State;

namespace {

bool is_intact(const fs::path& folder) {
  return is_result_folder(folder) && has_saved_kernel(folder, read_result(folder));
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

}  // namespace clshrink::batch
