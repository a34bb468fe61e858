// Facts about this machine, its libraries and its folder for temporary files.
#include <dlfcn.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstring>
#include <ctime>

#include <link.h>
#include <set>
#include "oracle/worker/system/linux/descriptor.h"
#include "oracle/worker/system/linux/tree.h"
#include "oracle/worker/system/scratch.h"
#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view scratch_prefix = "clshrink-scratch-";

// The least free memory in a control group and its ancestors. The page cache can be reclaimed, so it counts as free.
std::uint64_t room_in_groups(const fs::path& root, fs::path group, const char* limit_file, const char* used_file) {
  std::uint64_t room = UINT64_MAX;
  for (group = group.relative_path();; group = group.parent_path()) {
    const std::uint64_t limit = number_in(read_file(root / group / limit_file));
    const std::uint64_t used = number_in(read_file(root / group / used_file));
    const std::string stat = read_file(root / group / "memory.stat");
    const std::uint64_t cached =
        number_in(line_after(stat, "inactive_file ")) + number_in(line_after(stat, "active_file "));
    if (limit > 0) room = std::min(room, limit - std::min(limit, used - std::min(used, cached)));
    if (group.empty()) return room;
  }
}

// A live worker holds a lock on its folder. A folder that was just made may not be locked yet.
void remove_abandoned_folders(const fs::path& parent) {
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; entry != end; entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(scratch_prefix)) continue;
    const Descriptor folder(open(entry->path().c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat facts{};
    if (fstat(folder.get(), &facts) != 0 || facts.st_uid != getuid() || std::time(nullptr) - facts.st_mtime < 10)
      continue;
    if (flock(folder.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry->path(), error);
  }
}

}  // namespace

fs::path make_scratch_folder() {
  const fs::path parent = fs::absolute(variable("TMPDIR").empty() ? "/tmp" : variable("TMPDIR"));
  remove_abandoned_folders(parent);
  std::string name = (parent / scratch_prefix).string() + "XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::runtime_error("cannot make a folder in " + parent.string() + ": " + std::strerror(errno) +
                             ". Set TMPDIR to a folder that can be written.");
  static Descriptor lock;
  lock = Descriptor(open(name.c_str(), O_RDONLY | O_CLOEXEC));
  flock(lock.get(), LOCK_EX);
  return name;
}

std::string describe_system() {
  utsname system{};
  uname(&system);
  std::string distribution = line_after(read_file("/etc/os-release"), "PRETTY_NAME=");
  std::erase(distribution, '"');
  if (!distribution.empty()) distribution += ", ";
  return distribution + system.sysname + " " + system.release + " " + system.machine;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string display_drivers() { return ""; }

void run_captured_program() {
  throw std::runtime_error(
      "only a Windows worker captures programs. On Linux, run `clshrink capture` where the program is.");
}

std::uint64_t free_memory() {
  const std::string groups = read_file("/proc/self/cgroup");
  const auto old_style = groups.find(":memory:");
  const std::string old_group = old_style == std::string::npos ? "" : line_after(groups.substr(old_style), ":memory:");
  return std::min(
      {kilobyte_field(read_file("/proc/meminfo"), "MemAvailable:"),
       room_in_groups("/sys/fs/cgroup", line_after(groups, "0::"), "memory.max", "memory.current"),
       room_in_groups("/sys/fs/cgroup/memory", old_group, "memory.limit_in_bytes", "memory.usage_in_bytes")});
}

void* load_library(const std::vector<std::string>& names) {
  for (const std::string& name : names)
    if (void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_GLOBAL)) return library;
  return nullptr;
}

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> files;
  const auto add = [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &files);
  return files;
}

// OCL_ICD_VENDORS names a folder of .icd files, one such file, or a library. Each file names a library.
std::vector<std::string> drivers_that_do_not_load() {
  const fs::path vendors = variable("OCL_ICD_VENDORS").empty() ? "/etc/OpenCL/vendors" : variable("OCL_ICD_VENDORS");
  std::error_code not_a_folder;
  std::set<fs::path> files(fs::directory_iterator(vendors, not_a_folder), {});
  if (not_a_folder) files = {vendors};

  std::vector<std::string> complaints;
  for (const fs::path& file : files) {
    const bool is_icd = file.extension() == ".icd";
    if (!is_icd && file.filename().string().find(".so") == std::string::npos) continue;
    const std::string library = is_icd ? line_after(read_file(file), "") : file.string();
    if (!library.empty() && dlopen(library.c_str(), RTLD_LAZY) == nullptr)
      complaints.push_back("The driver of " + file.string() + " does not load: " + dlerror());
  }
  return complaints;
}

fs::path file_holding(void* symbol) {
  Dl_info info{};
  return dladdr(symbol, &info) != 0 ? info.dli_fname : "";
}

}  // namespace clshrink::worker
