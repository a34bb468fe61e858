// A JSON file that gives each kernel its own options, targets and limits.
#pragma once

#include <vector>

#include "reducer/commands/batch/entry.h"

namespace clshrink::batch {

// A key of the manifest with one of its values. Those of "defines" are as {"defines.TILE", "-DTILE=8"}.
struct Setting {
  std::string key, value;
  bool operator==(const Setting&) const = default;
  bool is_define() const { return key.starts_with("defines."); }
};
using Settings = std::vector<Setting>;

// The combinations that one item of a manifest stands for.
class Matrix {
 public:
  // One combination, with no settings.
  Matrix() = default;
  // Throws BadInput.
  explicit Matrix(const nlohmann::json& item);

  const std::vector<std::string>& kernels() const { return kernels_; }
  Settings all_settings() const;
  // For one kernel, before any is left out. It may be far too large for an integer.
  double size() const;
  // `kernel` is as the manifest would spell it.
  void for_each(const std::string& kernel, const std::function<void(const Settings&)>& take) const;

 private:
  void add_targets(const std::vector<Settings>& lists);
  void add_exclusion(const nlohmann::json& exclusion);
  bool is_excluded(const std::string& kernel, const Settings& combination) const;

  std::vector<std::string> kernels_;
  std::vector<std::vector<Settings>> axes_;        // a combination takes one element of each
  std::vector<std::vector<Settings>> exclusions_;  // each holds if a combination has one element of all its lists
};

struct ManifestItem {
  std::string name;              // empty for a path on the command line
  std::filesystem::path folder;  // where its paths start
  Matrix matrix;
  std::string mistake;  // in this item alone
};

// One combination, as changes to what the command line says.
struct Variant {
  BuildSpec changes;
  bool changes_compiler = false;
  BuildOptions options;  // as they are written
};

// Throws BadInput.
Variant variant_of(const Settings& settings, const std::filesystem::path& folder);

// Throws BadInput if the file as a whole is no manifest.
std::vector<ManifestItem> read_manifest(const std::filesystem::path& file);

}  // namespace clshrink::batch
