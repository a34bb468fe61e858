// Where the preprocessor has looked for headers. A file that appears at one of those paths changes the kernel's text.
#include <llvm/Support/VirtualFileSystem.h>

#include "passes/input/compiler.h"

namespace clshrink::passes {
namespace {

class NotedFiles : public llvm::vfs::ProxyFileSystem {
 public:
  NotedFiles(llvm::IntrusiveRefCntPtr<FileSystem> files, Lookups& lookups)
      : ProxyFileSystem(std::move(files)), lookups_(lookups) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    auto status = ProxyFileSystem::status(path);
    lookups_[path.str()] = static_cast<bool>(status);
    return status;
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    std::ignore = status(path);
    return ProxyFileSystem::openFileForRead(path);
  }

 private:
  Lookups& lookups_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_for_headers(const std::string& extension, Source& source) {
  const std::optional<Toolkit>& toolkit = language_for(extension).toolkit;
  return llvm::makeIntrusiveRefCnt<NotedFiles>(toolkit ? files_with(*toolkit) : forgiving_files(source.refusal),
                                               source.lookups);
}

bool repeat_lookups(const RepeatLookups& request) {
  Source now;
  const auto files = files_for_headers(request.extension, now);
  for (const auto& [path, was_found] : request.lookups) std::ignore = files->status(path);
  return now.lookups == request.lookups;
}

}  // namespace clshrink::passes
