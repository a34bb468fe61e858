#pragma once

#include <algorithm>
#include <filesystem>

namespace clshrink {

// Without "." and "..", and still the same file where a folder on the way is a link.
inline std::filesystem::path absolute_path(const std::filesystem::path& path) {
  const std::filesystem::path whole = std::filesystem::absolute(path);
  if (std::find(whole.begin(), whole.end(), "..") == whole.end()) return whole.lexically_normal();
  return (std::filesystem::weakly_canonical(whole.parent_path()) / whole.filename()).lexically_normal();
}

}  // namespace clshrink
