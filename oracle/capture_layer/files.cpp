#include "oracle/capture_layer/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace clshrink::oracle::capture {

namespace fs = std::filesystem;

namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void fail(const fs::path& file, int cause) {
  throw std::system_error(cause, std::generic_category(), "cannot write " + file.string());
}

}  // namespace

std::optional<std::string> read_regular_file(const fs::path& file) {
  std::error_code error;
  const auto size = fs::file_size(file, error);
  const File stream(error ? nullptr : std::fopen(file.c_str(), "rbe"));
  if (!stream) return std::nullopt;
  std::string text(size, '\0');
  text.resize(std::fread(text.data(), 1, size, stream.get()));
  return text;
}

void replace_file(const fs::path& file, std::string_view text) {
  fs::create_directories(file.parent_path());
  const fs::path draft = file.string() + ".draft";
  File stream(std::fopen(draft.c_str(), "wbe"));
  if (!stream || std::fwrite(text.data(), 1, text.size(), stream.get()) != text.size() ||
      std::fclose(stream.release()) != 0) {
    const int cause = errno;
    unlink(draft.c_str());  // the draft may be what fills the disk
    fail(file, cause);
  }
  fs::rename(draft, file);
}

FolderLock::FolderLock(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail(folder, errno);
  while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) continue;
}

FolderLock::~FolderLock() {
  flock(descriptor_, LOCK_UN);  // Closing is not enough if another thread has forked meanwhile.
  close(descriptor_);
}

}  // namespace clshrink::oracle::capture
