// Compilers' output as text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clshrink::oracle {

// Valid UTF-8, with LF, and without colours or other control characters.
std::string printable(std::string_view bytes);

std::string_view trim(std::string_view text);

// Trimmed, and without the empty ones.
std::vector<std::string_view> lines_of(std::string_view text);

}  // namespace clshrink::oracle
