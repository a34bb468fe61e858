// A JSON file that gives each kernel its own options, target and limits.
#pragma once

#include <vector>

#include "reducer/batch/entry.h"

namespace clshrink::batch {

struct ManifestItem {
  std::string name;
  BuildSpec changes;  // to what the command line says; its kernel may be a folder too
  bool changes_compiler = false;
  std::string mistake;  // in this item alone
};

// Throws BadInput if the file as a whole is no manifest.
std::vector<ManifestItem> read_manifest(const std::filesystem::path& file);

}  // namespace clshrink::batch
