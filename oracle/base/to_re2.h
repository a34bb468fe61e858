#pragma once

#include <re2/re2.h>

#include <string_view>

namespace clshrink {

// RE2 takes Abseil's string_view, which on Debian 13 is not the standard one.
inline re2::StringPiece to_re2(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace clshrink
