// The user's own program, under the capture layer. It keeps our terminal, and gets no limits and no sandbox.
#pragma once

#include <filesystem>

#include "oracle/base/shell_words.h"
#include "oracle/base/stop.h"
#include "oracle/base/variables.h"

namespace clshrink {

// The `added` variables are set for it, and stored. Gives its status as waitpid() does. Throws BadInput if it cannot be
// started.
int run_captured(const Argv& command, const std::filesystem::path& capture_folder, const Environment& added,
                 const StopTokens& stops);

}  // namespace clshrink
