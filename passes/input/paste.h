// Makes one text of a kernel and its headers. Clang's preprocessor tells which headers count.
#pragma once

#include "passes/input/macros.h"

namespace clshrink::passes {

// Each header stands where it is included, between #line directives. Throws Refusal.
Source paste_headers(const Read& request, const MacroUse& use);

}  // namespace clshrink::passes
