// What tests in every folder need: files, the built programs, and a way to skip.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace clshrink::test {

// A fresh folder, removed with all that it holds.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view text) const;

 private:
  std::filesystem::path path_;
};

std::string read(const std::filesystem::path& file);
std::filesystem::path in_source(const std::filesystem::path& name);
std::filesystem::path in_build(const std::filesystem::path& name);

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// For a test that needs a compiler, or a bug, that not every system has:
//   if (skipped_unless(found, "ocloc is not installed")) return;
// CTest then shows the file as skipped, unless another of its cases fails. With CLSHRINK_NO_SKIP set, a skip is a
// failure.
bool skipped_unless(bool condition, std::string_view reason);
bool has_skipped();
inline bool skipped_without_oclgrind() {
  return skipped_unless(
      std::filesystem::exists(
          std::filesystem::read_symlink("/proc/self/exe").replace_filename("libclshrink-oclgrind.so")),
      "Oclgrind or its headers are not installed");
}

}  // namespace clshrink::test
