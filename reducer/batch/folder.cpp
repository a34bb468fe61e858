#include "reducer/batch/folder.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "oracle/errors.h"
#include "reducer/reduction/result.h"

namespace clshrink::batch {

namespace fs = std::filesystem;
using oracle::BadInput;
using State = Record::State;

std::unique_ptr<OpenFile> hold_folder(const fs::path& folder) {
  const bool is_free = !fs::exists(folder) || (fs::is_directory(folder) && fs::is_empty(folder));
  if (!is_free && !fs::exists(folder / batch_file::lock))
    throw BadInput(fmt::format("{} exists, and is not a batch's folder. Name a new folder with -o.", folder.string()));
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw BadInput(fmt::format("cannot make {}: {}. Name another folder with -o.", folder.string(), error.message()));
  auto lock = std::make_unique<OpenFile>(folder / batch_file::lock, O_WRONLY | O_CREAT);
  if (!lock->try_lock())
    throw BadInput(fmt::format("another batch is running in {}. Wait for it, or stop it.", folder.string()));
  fs::create_directories(folder / batch_file::records);
  return lock;
}

void resume(Batch& batch) {
  std::unordered_map<Digest, std::size_t> indices;
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry)
    if (batch.records[entry].trouble.empty()) indices[batch.entries[entry].key()] = entry;

  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(batch.folder / batch_file::records), {})) {
    std::size_t offset = 0;
    read_records(file, offset, [&](Digest key, Record record) {
      record.trouble.clear();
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
    } else if (record.tokens > 0 && !fs::exists(batch.folder / result_folder_of(entry, record) / result_file::kernel)) {
      record.state = State::failing;
      record.tokens = 0;
    }
  }
}

}  // namespace clshrink::batch
