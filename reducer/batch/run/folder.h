// A batch's folder while one run holds it.
#pragma once

#include "reducer/batch/batch.h"

namespace clshrink::batch {

// Makes it, and locks it until the returned file is closed. Throws BadInput if it is in use, or holds other things.
std::unique_ptr<OpenFile> hold_folder(const std::filesystem::path& folder);

// Takes over what earlier runs have learnt, but for entries whose files have changed since.
void resume(Batch& batch);

}  // namespace clshrink::batch
