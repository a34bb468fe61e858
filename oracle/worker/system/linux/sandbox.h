// Keeps a compiler from writing outside its folder and from using the network. docs/sandbox.md has the details.
#pragma once

#include <filesystem>

namespace clshrink::worker {

// Confines the calling process and all that it starts, as far as this system can: see missing_protections().
void enter_sandbox(const std::filesystem::path& scratch);

}  // namespace clshrink::worker
