#pragma once

#include <functional>

#include "passes/protocol/requests.h"

namespace clang {
class ASTContext;
}

namespace clshrink::passes {

// Parses `text` and, if given `use`, lends it the syntax tree. Returns what is wrong with the text.
Faults parse(const std::string& text, const Dialect& dialect, const std::function<void(clang::ASTContext&)>& use = {});

}  // namespace clshrink::passes
