// The files on which a batch's verdicts depend. Most entries use the same ones, so each list is stored once, under its
// digest, and a record holds only that.
#pragma once

#include "reducer/commands/batch/record.h"
#include "reducer/engine/builds/runner.h"
#include "reducer/engine/input/parser_client.h"

namespace clshrink::batch {

// For used files, or for lookups. Gives the digest, which is 0 for an empty list.
Digest store_list(const std::filesystem::path& batch_folder, const nlohmann::json& list);

// Those of the record's two lists that `to` lacks.
void copy_lists(const Record& record, const std::filesystem::path& from, const std::filesystem::path& to);

// The files that the record's build used, and that have changed since. Nothing if they are not known.
std::optional<oracle::UsedFiles> changed_files(const Record& record, const std::filesystem::path& batch_folder,
                                               Runner& runner, const std::stop_token& stop);

// Whether the kernel and its headers are the same, and no file has come or gone where headers were sought.
bool has_same_text(const Entry& entry, const Record& record, const std::filesystem::path& batch_folder,
                   ParserClient& passes, const std::stop_token& stop);

}  // namespace clshrink::batch
