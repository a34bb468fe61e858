#include "oracle/worker/system/scratch.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

namespace fs = std::filesystem;

// Unlike remove_all(), it also gets into folders that were made read-only.
void remove_contents(const fs::path& folder) {
  std::error_code error;
  fs::permissions(folder, fs::perms::owner_all, error);
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (fs::is_directory(entry->symlink_status(error))) remove_contents(entry->path());
    fs::remove(entry->path(), error);
  }
}

}  // namespace

Scratch::~Scratch() {
  clear();
  std::error_code ignored;
  fs::remove(path_, ignored);
}

const fs::path& Scratch::path() {
  if (path_.empty() || !fs::exists(path_)) path_ = make_scratch_folder();
  return path_;
}

std::uint64_t Scratch::size() const {
  std::uint64_t total = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path_, error), end; entry != end; entry.increment(error)) {
    if (!fs::is_regular_file(entry->symlink_status(error))) continue;
    const auto size = entry->file_size(error);
    if (!error) total += size;
  }
  return total;
}

void Scratch::clear() {
  if (!path_.empty()) remove_contents(path_);
}

void write_file(const fs::path& file, std::string_view bytes) {
  std::ofstream stream(file, std::ios::binary);
  stream << bytes;
  stream.close();
  if (!stream)
    throw std::runtime_error("cannot write " + file.string() + ": " + std::strerror(errno) +
                             ". Free some space, or set TMPDIR to another folder.");
}

std::string read_file(const fs::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  return bytes.str();
}

}  // namespace clshrink::worker
