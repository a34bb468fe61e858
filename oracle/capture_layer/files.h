// Files, without iostreams: a second copy of those does not mix with the one in the program.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace clshrink::oracle::capture {

// Nothing if it is missing, or is a folder, a pipe or a device.
std::optional<std::string> read_regular_file(const std::filesystem::path& file);

// The file is whole or unchanged, whenever the program dies. Throws std::system_error.
void replace_file(const std::filesystem::path& file, std::string_view text);

}  // namespace clshrink::oracle::capture
