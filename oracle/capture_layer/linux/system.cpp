#include "oracle/capture_layer/system.h"

#include <fcntl.h>
#include <link.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "oracle/capture_layer/protocol.h"

namespace clshrink::oracle::capture {

namespace fs = std::filesystem;

fs::path path_from(const std::string& name) { return name; }

std::FILE* open_file(const fs::path& file, bool for_writing) {
  return std::fopen(file.c_str(), for_writing ? "wbe" : "rbe");
}

FolderLock::FolderLock(const fs::path& folder) : handle_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (handle_ < 0) throw std::system_error(errno, std::generic_category(), "cannot write " + folder.string());
  while (flock(static_cast<int>(handle_), LOCK_EX) != 0 && errno == EINTR) continue;
}

FolderLock::~FolderLock() {
  flock(static_cast<int>(handle_), LOCK_UN);  // Closing is not enough if another thread has forked meanwhile.
  close(static_cast<int>(handle_));
}

Environment programs_environment() { return own_environment(); }

std::string program_name() { return program_invocation_name; }

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> libraries;
  const auto add = [](dl_phdr_info* object, size_t, void* list) {
    const fs::path file = object->dlpi_name;
    if (file.has_parent_path() && file.filename() != layer_file) {
      std::error_code ignored;
      static_cast<std::vector<std::string>*>(list)->push_back(fs::absolute(file, ignored));
    }
    return 0;
  };
  dl_iterate_phdr(add, &libraries);
  return libraries;
}

void at_programs_exit(void (*action)(), std::mutex& mutex) {
  static const auto saved_action = action;
  const auto run = [](int status, void* given_mutex) {
    if (status != 0 && gettid() != getpid()) return;
    const std::lock_guard lock(*static_cast<std::mutex*>(given_mutex));
    saved_action();
  };
  on_exit(run, &mutex);
}

}  // namespace clshrink::oracle::capture
