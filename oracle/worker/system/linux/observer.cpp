#include "oracle/worker/system/linux/observer.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>

#include <array>
#include <climits>
#include <cstddef>
#include <sstream>

#include "oracle/worker/system/linux/sandbox.h"
#include "oracle/worker/system/linux/tree.h"
#include "oracle/worker/system/scratch.h"

namespace clshrink::worker {
namespace {

namespace fs = std::filesystem;

enum class Action : std::uint8_t { look_up, open, open_by_struct, execute, list, connect, trace, bypass };

struct Trap {
  long call;
  Action action;
  bool starts_with_folder = false;  // as openat() does; the path is then the second argument
};

// Old headers lack these. They have the same numbers on every architecture.
constexpr long io_uring_setup = 425, openat2 = 437, faccessat2 = 439;

constexpr Trap traps[] = {
    {SYS_openat, Action::open, true},
    {SYS_newfstatat, Action::look_up, true},
    {SYS_statx, Action::look_up, true},
    {SYS_faccessat, Action::look_up, true},
    {faccessat2, Action::look_up, true},
    {SYS_readlinkat, Action::look_up, true},
    {SYS_chdir, Action::look_up},
    {openat2, Action::open_by_struct, true},
    {SYS_execve, Action::execute},
    {SYS_execveat, Action::execute, true},
    {SYS_getdents64, Action::list},
    {SYS_connect, Action::connect},
    {SYS_ptrace, Action::trace},
    {io_uring_setup, Action::bypass},
#ifdef SYS_open
    {SYS_open, Action::open},
    {SYS_stat, Action::look_up},
    {SYS_lstat, Action::look_up},
    {SYS_access, Action::look_up},
    {SYS_readlink, Action::look_up},
    {SYS_getdents, Action::list},
#endif
};
// A 32-bit program numbers its calls in another way.
constexpr std::uint32_t foreign_call = std::size(traps);

std::string link_target(const std::string& link) {
  std::error_code ignored;
  return fs::read_symlink(link, ignored);
}

using Arguments = std::array<std::uint64_t, 3>;

std::optional<Arguments> arguments_of_call(pid_t thread) {
  std::istringstream fields(read_file(proc(thread) / "syscall"));
  long call = 0;
  Arguments arguments{};
  if (fields >> call >> std::hex >> arguments[0] >> arguments[1] >> arguments[2]) return arguments;
  return std::nullopt;
}

// As many of `size` bytes as are mapped. A read succeeds or fails piece by piece, so it is split where a page ends.
std::string memory_at(pid_t thread, std::uint64_t address, std::size_t size) {
  constexpr std::size_t smallest_page = 4096;
  std::string bytes(size, '\0');
  const std::size_t first = std::min(size, smallest_page - address % smallest_page);
  const iovec ours{bytes.data(), size};
  const iovec theirs[]{{reinterpret_cast<void*>(address), first},
                       {reinterpret_cast<void*>(address + first), size - first}};
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(process_vm_readv(thread, &ours, 1, theirs, 2, 0), 0)));
  return bytes;
}

std::string path_of_descriptor(pid_t thread, std::uint64_t argument) {
  const auto descriptor = static_cast<int>(argument);
  return link_target(proc(thread) / (descriptor == AT_FDCWD ? "cwd" : "fd/" + std::to_string(descriptor)));
}

// Empty for an address that is not in the file system.
std::string path_of_socket(pid_t thread, std::uint64_t address) {
  sockaddr_un socket{};
  memory_at(thread, address, sizeof socket - 1).copy(reinterpret_cast<char*>(&socket), sizeof socket);
  return socket.sun_family == AF_UNIX && socket.sun_path[0] == '/' ? socket.sun_path : "";
}

bool changes_user(const std::string& program) {
  struct stat facts{};
  return stat(program.c_str(), &facts) == 0 && (facts.st_mode & (S_ISUID | S_ISGID)) != 0 && S_ISREG(facts.st_mode);
}

// One missing folder stands for the many headers that a compiler seeks in it.
fs::path first_missing_part(fs::path path) {
  std::error_code ignored;
  while (path.has_relative_path() && !fs::exists(fs::symlink_status(path.parent_path(), ignored)))
    path = path.parent_path();
  return path;
}

}  // namespace

void trap_calls_on_files() {
  std::vector<sock_filter> filter{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, arch)},
                                  {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, own_architecture},
                                  {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_TRACE | foreign_call},
                                  {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)}};
  for (std::uint32_t trap = 0; trap < std::size(traps); ++trap) {
    filter.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, 1, static_cast<std::uint32_t>(traps[trap].call)});
    filter.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_TRACE | trap});
  }
  filter.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW});
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

void Observer::note_stop(pid_t thread, int status) {
  // A script's interpreter is loaded with no call that names it.
  if (status >> 16 == PTRACE_EVENT_EXEC && !identities_.empty()) {
    const std::string program = link_target(proc(thread) / "exe");
    if (program != link_target("/proc/self/exe")) note_use(opened, program);
  }
  unsigned long trap = 0;
  if (status >> 16 == PTRACE_EVENT_SECCOMP && ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &trap) == 0)
    note_call(thread, trap);
}

void Observer::note_call(pid_t thread, unsigned long trap) {
  const std::optional<Arguments> arguments = arguments_of_call(thread);
  disturbs_child_ |= trap >= foreign_call || traps[trap].action == Action::trace;
  if (disturbs_child_ || !arguments || traps[trap].action == Action::bypass) {
    is_complete_ = false;
    return;
  }
  const auto [call, action, starts_with_folder] = traps[trap];
  if (action == Action::list) return note_use(opened, path_of_descriptor(thread, (*arguments)[0]));
  std::error_code ignored;
  if (action == Action::connect) {
    // A server, such as Docker's, would read files out of our sight.
    const std::string socket = path_of_socket(thread, (*arguments)[1]);
    is_complete_ &= !socket.empty() && !fs::exists(socket, ignored);
    return note_use(looked_up, socket);
  }

  const std::uint64_t address = (*arguments)[starts_with_folder ? 1 : 0];
  std::string path = memory_at(thread, address, PATH_MAX);
  is_complete_ &= !path.empty() || address == 0;
  path.resize(std::min(path.find('\0'), path.size()));
  if (path.empty()) return;  // the call is about an open file
  if (!path.starts_with('/'))
    path = path_of_descriptor(thread, starts_with_folder ? (*arguments)[0] : AT_FDCWD) + '/' + path;

  std::uint64_t flags = action == Action::open ? (*arguments)[starts_with_folder ? 2 : 1] : 0;
  if (action == Action::open_by_struct)
    memory_at(thread, (*arguments)[2], sizeof flags).copy(reinterpret_cast<char*>(&flags), sizeof flags);
  if ((flags & O_CREAT) != 0 || (flags & O_ACCMODE) == O_WRONLY) {
    written_.insert(fs::path(path).lexically_normal());
    return;
  }
  disturbs_child_ |= action == Action::execute && changes_user(path);
  // A folder's names count only once it is listed.
  note_use(action == Action::look_up || fs::is_directory(path, ignored) ? looked_up : opened, path);
}

void Observer::note_use(std::string_view how, const std::string& path) {
  if (!is_stable(path)) return;
  const fs::path part = first_missing_part(path);
  const std::string use = std::string(how) + part.string();
  if (!identities_.contains(use)) identities_[use] = identity_of(part);
}

// The rest is new for each build, or tells of this moment and not of the compiler.
bool Observer::is_stable(const std::string& path) const {
  const std::string normal = (fs::path(path) / "").lexically_normal(), scratch = scratch_ / "";
  return path.starts_with('/') && !normal.starts_with(scratch) && !scratch.starts_with(normal) &&
         !normal.starts_with("/proc/") && !normal.starts_with("/sys/") &&
         (!normal.starts_with("/dev/") || normal.starts_with("/dev/shm/"));
}

std::optional<UsedFiles> Observer::used_files() const {
  if (!is_complete_ || identities_.empty()) return std::nullopt;
  UsedFiles used;
  for (const auto& [use, identity] : identities_) {
    const std::string path = path_in(use);
    // What the build writes is its output, its log or its cache.
    if (written_.contains(fs::path(path).lexically_normal())) continue;
    if (use.starts_with(looked_up) && identities_.contains(std::string(opened) + path)) continue;
    used[use] = identity == identity_of(path) ? state_of(use) : "changed during the build";
  }
  return used;
}

}  // namespace clshrink::worker
