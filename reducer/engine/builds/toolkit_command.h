// What a command for CUDA or HIP means for reading its file.
#pragma once

#include "oracle/base/shell_words.h"
#include "passes/language/language.h"

namespace clshrink {

passes::ToolkitCommand read_toolkit_command(const Argv& words);

// Null if the command tells none. One such as `hipcc` or `nvcc -x cu` overrides a file's extension.
const passes::Language* language_named_by(const Argv& words);

}  // namespace clshrink
