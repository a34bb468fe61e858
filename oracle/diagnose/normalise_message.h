#pragma once

#include <string>
#include <string_view>

namespace clshrink::oracle {

// What stays of a compiler's message while the kernel `source` shrinks: its words, and the operation or symbol that
// it blames. Addresses, paths, numbers, operands and the kernel's own names go.
std::string normalise_message(std::string_view message, std::string_view source);

}  // namespace clshrink::oracle
