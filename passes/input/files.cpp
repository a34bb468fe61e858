#include "passes/input/files.h"

#include <fmt/format.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <algorithm>
#include <array>

namespace clshrink::passes {
namespace {

namespace fs = std::filesystem;

struct Binary {
  std::string_view magic, name, advice;
};
constexpr std::string_view need_source = "clshrink reduces source code: give it the source that this was built from";
constexpr std::string_view use_llvm_reduce =
    "turn the module into LLVM bitcode with `llvm-spirv -r`, reduce that with `llvm-reduce`, and turn it back with "
    "`llvm-spirv`";
constexpr std::array binaries{
    Binary{"\x03\x02\x23\x07", "a SPIR-V module", use_llvm_reduce},
    Binary{"\x07\x23\x02\x03", "a SPIR-V module", use_llvm_reduce},
    Binary{"; SPIR-V", "SPIR-V assembly", use_llvm_reduce},
    Binary{"BC\xC0\xDE", "LLVM bitcode (SPIR)", "use llvm-reduce for this kind of file"},
    Binary{"\177ELF", "an ELF binary", need_source},
    Binary{"poclbin", "a PoCL binary", need_source},
    Binary{"PK\x03\x04", "a ZIP archive", "unpack it first"},
    Binary{"\x1f\x8b", "a gzip archive", "unpack it first"},
};

// The file that Windows would open for `path`; `path` itself if there is none.
std::string find_file(std::string path) {
  std::error_code error;
  if (fs::exists(path, error)) return path;
  std::ranges::replace(path, '\\', '/');
  fs::path found;
  for (const fs::path& part : fs::absolute(path, error)) {
    fs::path next = found / part;
    if (!fs::exists(next, error)) {
      for (const auto& entry : fs::directory_iterator(found, error)) {
        if (llvm::StringRef(entry.path().filename().native()).equals_insensitive(part.native())) next = entry.path();
      }
    }
    found = next;
  }
  return found;
}

class TextFile : public llvm::vfs::File {
 public:
  TextFile(const llvm::vfs::Status& status, std::string path, std::string text)
      : status_(llvm::vfs::Status::copyWithNewSize(status, text.size())),
        path_(std::move(path)),
        text_(std::move(text)) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::string> getName() override { return path_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& /*name*/, int64_t /*size*/,
                                                               bool /*terminated*/, bool /*volatile*/) override {
    return llvm::MemoryBuffer::getMemBufferCopy(text_, path_);
  }
  std::error_code close() override { return {}; }

 private:
  llvm::vfs::Status status_;
  std::string path_, text_;
};

class ForgivingFiles : public llvm::vfs::ProxyFileSystem {
 public:
  explicit ForgivingFiles(std::string& refusal) : ProxyFileSystem(llvm::vfs::getRealFileSystem()), refusal_(refusal) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    const auto found = ProxyFileSystem::status(find_file(path.str()));
    return found ? llvm::vfs::Status::copyWithNewName(*found, path) : found;
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const auto found = status(path);
    if (!found) return found.getError();
    if (found->isDirectory()) return std::make_error_code(std::errc::is_a_directory);
    try {
      const std::string real_path = absolute_path(find_file(path.str()));
      return std::make_unique<TextFile>(*found, real_path, read_text(find_file(path.str())));
    } catch (const Refusal& refusal) {
      if (refusal_.empty()) refusal_ = refusal.what();
      return std::make_error_code(std::errc::invalid_argument);
    }
  }

 private:
  std::string& refusal_;
};

}  // namespace

std::string absolute_path(const fs::path& file) {
  const fs::path whole = fs::absolute(file);
  if (std::find(whole.begin(), whole.end(), "..") == whole.end()) return whole.lexically_normal();
  return fs::weakly_canonical(whole.parent_path()) / whole.filename();
}

std::string read_text(const std::string& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) throw Refusal(fmt::format("cannot read {}: {}. Give the path of a kernel file.", path, error.message()));
  if (size > max_source_bytes) {
    throw Refusal(fmt::format("{} has {} MB, and the limit is {} MB. Cut out what is plainly not needed first.", path,
                              size >> 20, max_source_bytes >> 20));
  }
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) throw Refusal(fmt::format("cannot read {}: {}.", path, file.getError().message()));
  const std::string_view bytes = (*file)->getBuffer();
  for (const Binary& binary : binaries) {
    if (bytes.starts_with(binary.magic)) throw Refusal(fmt::format("{} is {}; {}.", path, binary.name, binary.advice));
  }

  if (const llvm::ArrayRef units(bytes.data(), bytes.size()); llvm::hasUTF16ByteOrderMark(units)) {
    std::string text;
    if (llvm::convertUTF16ToUTF8String(units, text)) return text;
    throw Refusal(fmt::format("{} is damaged UTF-16. Save it again as UTF-8.", path));
  }
  // Programs that dump their source often write its terminator too, and perhaps a line end after that.
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  if (bytes.find_first_not_of(std::string_view("\0 \t\r\n", 5), text.size()) != std::string_view::npos) {
    throw Refusal(fmt::format(
        "{} has NUL bytes. If it is UTF-16 without a byte-order mark, save it as UTF-8. If it is a binary file: {}.",
        path, need_source));
  }
  return std::string(bytes);
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> forgiving_files(std::string& refusal) {
  return llvm::makeIntrusiveRefCnt<ForgivingFiles>(refusal);
}

}  // namespace clshrink::passes
