#pragma once

#include "oracle/worker/system/windows/handle.h"

namespace clshrink::worker {

// Makes a 64-bit process that has not run yet load `dll` before any other, by adding it to the import table in its
// memory. The path must be ASCII, and the DLL must export something. Throws std::runtime_error.
void import_first(HANDLE suspended_process, const std::string& dll);

}  // namespace clshrink::worker
