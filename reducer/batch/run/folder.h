// A batch's folder while one run holds it.
#pragma once

#include "reducer/batch/batch.h"

namespace clshrink::batch {

// Makes it, and locks it until the returned file is closed. Throws BadInput if it is in use, or holds other things.
std::unique_ptr<OpenFile> hold_folder(const std::filesystem::path& folder);

// Takes over what earlier runs have learnt, but for entries whose files have changed since.
void resume(Batch& batch);

// Records the entries that were set aside without a turn, for when this batch is a baseline.
void close_folder(const Batch& batch, bool is_done);

// A verdict holds only for the compiler that gave it. So before a batch goes on, each target is asked once which
// compiler it has now. witnesses_of() has an unchecked copy of one quick entry for each target that has verdicts.
Batch witnesses_of(const Batch& batch);
// Asks from this machine, with no build. A target that does not answer keeps its verdicts.
void ask_for_fingerprints(Batch& witnesses, const std::stop_token& stop);
void forget_replaced_compilers(Batch& batch, const Batch& witnesses);

}  // namespace clshrink::batch
