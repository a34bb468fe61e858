// The user's own program, under the capture layer. It keeps our terminal, and gets no limits and no sandbox.
#pragma once

#include <filesystem>

#include "oracle/base/shell_words.h"
#include "oracle/base/stop.h"
#include "oracle/base/variables.h"

namespace clshrink {

// Which launch of each kernel to save with its buffers.
struct WantedData {
  std::string kernel;  // empty for all
  unsigned launch_number = 1;
  Bytes max_bytes;
};

// The `added` variables are set for it, and stored. Gives its status as waitpid() does. Throws BadInput if it cannot be
// started.
int run_captured(const Argv& command, const std::filesystem::path& capture_folder, const Environment& added,
                 const std::optional<WantedData>& data, const StopTokens& stops);

}  // namespace clshrink
