// A toolkit's headers take seconds to parse, so they are precompiled once for all the candidates of a reduction.
#pragma once

#include <string>

#include "passes/language/language.h"
#include "passes/protocol/requests.h"

namespace clang {
class CompilerInstance;
}

namespace clshrink::passes {

// The #include, #define and #undef lines that a text starts with, up to its last #include.
std::string leading_includes(const std::string& text);

// Makes `compiler` start where it would be after the toolkit's first lines, the definitions and the dialect's includes.
// Errors in those headers are passed over. A text may include them again.
void use_preamble(clang::CompilerInstance& compiler, const Dialect& dialect, const Toolkit& toolkit);

}  // namespace clshrink::passes
