#include "oracle/capture_layer/files.h"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "oracle/capture_layer/system.h"

namespace clshrink::oracle::capture {

namespace fs = std::filesystem;

namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

}  // namespace

std::optional<std::string> read_regular_file(const fs::path& file) {
  std::error_code error;
  const auto size = fs::file_size(file, error);
  const File stream(error ? nullptr : open_file(file, false));
  if (!stream) return std::nullopt;
  std::string text(size, '\0');
  text.resize(std::fread(text.data(), 1, size, stream.get()));
  return text;
}

void replace_file(const fs::path& file, std::string_view text) {
  fs::create_directories(file.parent_path());
  const fs::path draft = fs::path(file) += ".draft";
  File stream(open_file(draft, true));
  if (!stream || std::fwrite(text.data(), 1, text.size(), stream.get()) != text.size() ||
      std::fclose(stream.release()) != 0) {
    const int cause = errno;
    stream.reset();
    std::error_code ignored;
    fs::remove(draft, ignored);  // the draft may be what fills the disk
    throw std::system_error(cause, std::generic_category(), "cannot write " + file.string());
  }
  fs::rename(draft, file);
}

}  // namespace clshrink::oracle::capture
