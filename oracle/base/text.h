// Compilers' output as text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clshrink {

// Valid UTF-8, with LF, and without colours or other control characters.
std::string printable(std::string_view bytes);
// The same, with a space for each line end.
std::string as_one_line(std::string_view bytes);

std::string_view trim(std::string_view text);

// "1 build", "2 builds"
std::string counted(std::size_t count, std::string_view thing);

// Trimmed, and without the empty ones.
std::vector<std::string_view> lines_of(std::string_view text);

// Of a path that may come from Windows.
inline std::string file_name_in(const std::string& path) { return path.substr(path.find_last_of("/\\") + 1); }

}  // namespace clshrink
