// Files as people save them.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <filesystem>
#include <stdexcept>
#include <string>

namespace llvm::vfs {
class FileSystem;
}

namespace clshrink::passes {

// Above what real kernels have: hashcat's largest are 4 MB and half a million tokens with their headers.
constexpr std::size_t max_source_bytes = 32U << 20;
constexpr std::size_t max_tokens = 4'000'000;
constexpr std::size_t deepest_nesting = 1000;

// The input cannot be a kernel. The message says why.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A ".." after a linked folder leads out of the folder that the link names.
std::string absolute_path(const std::filesystem::path& file);

// The file's bytes, as a driver would get them. Only UTF-16 with a byte-order mark is converted. Throws Refusal.
std::string read_text(const std::string& path);

// The real files, through read_text(), and found as Windows would: with backslashes, and in any letter case.
// Clang cannot be thrown through, so the first refusal is left in `refusal`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> forgiving_files(std::string& refusal);

}  // namespace clshrink::passes
