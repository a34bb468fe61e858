// For a failure that happens in the user's program and not in a clean process: which loaded libraries bring it back?
#pragma once

#include <filesystem>
#include <iosfwd>
#include <stop_token>

namespace clshrink {

// Prints what it finds, saves it as explanation.json in the folder, and gives the exit status.
int explain_captured_build(const std::filesystem::path& folder, std::ostream& out, const std::stop_token& stop);

}  // namespace clshrink
