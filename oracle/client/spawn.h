// Starts a program that inherits none of our signal settings.
#pragma once

#include <sys/types.h>

#include <array>

#include "oracle/base/shell_words.h"

namespace clshrink::oracle {

// With our terminal and streams. Throws std::system_error.
pid_t spawn(const Argv& command);

// With these standard streams and no other descriptor, in a session of its own: that spares it the terminal's Ctrl-C.
pid_t spawn_apart(const Argv& command, const std::array<int, 3>& streams);

}  // namespace clshrink::oracle
