// Settles a kernel's conditionals, and expands its macros.
#pragma once

#include "passes/protocol/requests.h"

namespace clshrink::passes {

// Origins have the line in Source::text. The headers that stay are included at the top. Where the code for the device
// and that for the host differ, both stand in one conditional.
std::vector<Token> expand(const Prepare& request);

}  // namespace clshrink::passes
