#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace clshrink::worker {

// The one folder where compilers may write. It is made when first needed.
class Scratch {
 public:
  Scratch() = default;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path();
  std::uint64_t size() const;
  void clear();

 private:
  std::filesystem::path path_;
};

// Throws std::runtime_error, as on a full disk.
void write_file(const std::filesystem::path& file, std::string_view bytes);
// Empty if it cannot be read.
std::string read_file(const std::filesystem::path& file);

}  // namespace clshrink::worker
