#pragma once

#include <string>
#include <vector>

#include "passes/edit/options.h"

namespace clshrink::passes {

// The flags that change the language, as clang -cc1 takes them.
std::vector<std::string> language_options(const Options& options);

}  // namespace clshrink::passes
