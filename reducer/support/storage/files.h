// Reading and writing our own files, so that a kill or a full disk never leaves half of one.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include "oracle/base/errors.h"
#include "oracle/base/paths.h"

namespace clshrink {

// The same command can go on once there is space, so nothing may be cleared away.
struct DiskFull : BadInput {
  using BadInput::BadInput;
};

// These throw BadInput, naming the file and the cause.
std::string read_file(const std::filesystem::path& file);
void write_file(const std::filesystem::path& file, std::string_view bytes);  // all or nothing; makes its folder

bool is_within(const std::filesystem::path& file, const std::filesystem::path& folder);

// Throws BadInput if it lies there, links followed.
void refuse_input_within(const std::filesystem::path& input, const std::filesystem::path& output_folder);

// With "format": `format` added.
void write_json(const std::filesystem::path& file, nlohmann::json json, int format);
// Refuses a file that is damaged, or whose "format" is above `newest_format`.
nlohmann::json read_json(const std::filesystem::path& file, int newest_format);

// Gives what `convert` makes of that JSON. If a field is missing or of the wrong type, the refusal ends in `advice`.
auto read_stored(const std::filesystem::path& file, int newest_format, std::string_view advice,
                 const auto& convert) try {
  return convert(read_json(file, newest_format));
} catch (const nlohmann::json::exception& error) {
  throw BadInput(fmt::format("{} is damaged ({}). {}", file.string(), error.what(), advice));
}

// On one line, or indented. from_text() gives any bytes back, or a discarded value for a text that is not JSON.
std::string to_text(const nlohmann::json& json, int indent = -1);
nlohmann::json from_text(std::string_view text);

// An open file. It is closed when this goes, or when we are killed.
class OpenFile {
 public:
  OpenFile(const std::filesystem::path& file, int flags);  // as for open(2)
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  void write(std::string_view bytes) const;
  void flush_to_disk() const;
  // False if another process holds the lock. It ends with this object.
  bool try_lock() const;

 private:
  std::filesystem::path file_;
  int descriptor_;
};

// Makes a folder for our output, and locks it until the returned file, `lock` within it, is closed. Throws BadInput if
// it is in use, or holds other things than `kind`. A copy may lack the hidden lock, and then `is_ours` decides.
std::unique_ptr<OpenFile> hold_folder(const std::filesystem::path& folder, std::string_view kind, const char* lock,
                                      bool is_ours = false);

}  // namespace clshrink
