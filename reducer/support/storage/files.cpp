#include "reducer/support/storage/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace clshrink {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view verb, const fs::path& file, int error) {
  const std::string message =
      fmt::format("cannot {} {}: {}.", verb, file.string(), std::generic_category().message(error));
  if (error == ENOSPC || error == EDQUOT || error == EFBIG)
    throw DiskFull(message + " Free some space, and run the same command to resume.");
  throw BadInput(message);
}

// JSON holds only Unicode, and a file's name may be any bytes. In a string that is not UTF-8, each byte above 127 is
// therefore stored as the private-use character U+10FF00 + byte.
constexpr std::string_view escape_start = "\xF4\x8F";

std::string escaped(const std::string& bytes) try {
  std::ignore = nlohmann::json(bytes).dump();
  return bytes;
} catch (const nlohmann::json::type_error&) {
  std::string text;
  for (const unsigned char byte : bytes) {
    if (byte >= 0x80) text.append(escape_start) += static_cast<char>(0xBC | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return text;
}

std::string unescaped(std::string text) {
  for (auto at = text.find(escape_start); at != std::string::npos; at = text.find(escape_start, at + 1))
    text.replace(at, 4, 1, static_cast<char>(text[at + 2] << 6 | (text[at + 3] & 0x3F)));
  return text;
}

nlohmann::json with_strings(const nlohmann::json& json, const auto& convert) {
  if (json.is_string()) return convert(json.get<std::string>());
  if (!json.is_structured()) return json;
  nlohmann::json converted(json.type());
  for (const auto& [key, value] : json.items())
    (json.is_array() ? converted.emplace_back() : converted[convert(key)]) = with_strings(value, convert);
  return converted;
}

}  // namespace

OpenFile::OpenFile(const fs::path& file, int flags)
    : file_(file), descriptor_(open(file.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail("write", file, errno);
}

OpenFile::~OpenFile() { close(descriptor_); }

void OpenFile::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail("write", file_, errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OpenFile::flush_to_disk() const {
  if (fdatasync(descriptor_) != 0 && errno != EINVAL) fail("write", file_, errno);
}

bool OpenFile::try_lock() const {
  // This kind of lock also works over NFS, and between threads.
  struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return fcntl(descriptor_, F_OFD_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES);
}

std::unique_ptr<OpenFile> hold_folder(const fs::path& folder, std::string_view kind, const char* lock, bool is_ours) {
  const std::string name = folder.string();
  // A run that was killed, or met a full disk, may have left only its hidden files.
  const auto is_hidden_file_of_ours = [](const fs::path& file) {
    return file.filename().string().starts_with(".clshrink-staged-");
  };
  const bool is_free = !fs::exists(folder) || (fs::is_directory(folder) &&
                                               std::all_of(fs::directory_iterator(folder), {}, is_hidden_file_of_ours));
  if (!is_free && !fs::exists(folder / lock) && !is_ours)
    throw BadInput(fmt::format("{} exists, and is not {}. Name a new folder with -o.", name, kind));
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw BadInput(fmt::format("cannot make {}: {}. Name another folder with -o.", name, error.message()));
  auto held = std::make_unique<OpenFile>(folder / lock, O_WRONLY | O_CREAT);
  if (!held->try_lock())
    throw BadInput(fmt::format("{} is in use by another clshrink. Wait for it, or name another folder with -o.", name));
  return held;
}

std::string read_file(const fs::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) fail("read", file, errno);
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  return std::move(bytes).str();
}

void write_file(const fs::path& file, std::string_view bytes) {
  std::error_code error;
  if (file.has_parent_path()) fs::create_directories(file.parent_path(), error);
  if (error) fail("make the folder", file.parent_path(), error.value());
  const fs::path part = fs::path(file) += ".part";
  try {
    const OpenFile output(part, O_WRONLY | O_CREAT | O_TRUNC);
    output.write(bytes);
    output.flush_to_disk();
  } catch (const BadInput&) {
    fs::remove(part, error);
    throw;
  }
  fs::rename(part, file, error);
  if (error) fail("write", file, error.value());
}

void refuse_input_within(const fs::path& input, const fs::path& output_folder) {
  if (!is_within(fs::weakly_canonical(fs::absolute(input)), fs::weakly_canonical(fs::absolute(output_folder)))) return;
  throw BadInput(fmt::format("{} lies in the output folder {}. Name another folder with -o.", input.string(),
                             output_folder.string()));
}

bool is_within(const fs::path& file, const fs::path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

std::string to_text(const nlohmann::json& json, int indent) try {
  return json.dump(indent);
} catch (const nlohmann::json::type_error&) {
  return with_strings(json, escaped).dump(indent);
}

nlohmann::json from_text(std::string_view text) {
  const nlohmann::json json = nlohmann::json::parse(text, nullptr, false);
  return text.find(escape_start) == std::string_view::npos ? json : with_strings(json, unescaped);
}

void write_json(const fs::path& file, nlohmann::json json, int format) {
  json["format"] = format;
  write_file(file, to_text(json, 2) + '\n');
}

nlohmann::json read_json(const fs::path& file, int newest_format) {
  const std::string text = read_file(file);
  nlohmann::json json = from_text(text);
  try {
    if (json.is_discarded()) json = nlohmann::json::parse(text);  // only for the place of the mistake
  } catch (const nlohmann::json::parse_error& error) {
    const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, error.byte - 1), '\n');
    throw BadInput(fmt::format("{} is damaged, or was not written by clshrink: its JSON has a mistake in line {}.",
                               file.string(), line));
  }
  if (!json.is_object() || !json.contains("format") || !json["format"].is_number_integer()) {
    throw BadInput(fmt::format("{} is damaged, or was not written by clshrink.", file.string()));
  }
  if (json["format"] > newest_format) {
    throw BadInput(fmt::format("{} has format {}, from a newer clshrink. Upgrade to open it.", file.string(),
                               json["format"].dump()));
  }
  return json;
}

}  // namespace clshrink
