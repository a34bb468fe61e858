// Landlock and seccomp are called directly, since the worker must build with no library and with old kernel headers.
#include "oracle/worker/system/linux/sandbox.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <cstddef>

#include "oracle/worker/system/linux/descriptor.h"
#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

namespace fs = std::filesystem;

// These have the same numbers on all the architectures that have OpenCL drivers.
constexpr long io_uring_setup = 425, create_ruleset = 444, add_rule = 445, restrict_self = 446;

constexpr std::uint64_t write_to_file = 1 << 1, remove_and_make = 0x1ff0, move_between_folders = 1 << 13,
                        truncate_file = 1 << 14;
constexpr std::uint64_t bind_and_connect = 3, signal_outside = 2;

// Version 1 forbids all moves between folders, which PoCL cannot do without.
constexpr long first_usable_version = 2, truncate_version = 3, tcp_version = 4, signal_version = 6;

long landlock_version() { return syscall(create_ruleset, nullptr, 0, 1); }

bool has_seccomp() {
  // A Linux kernel that supports seccomp filters rejects the null filter with EFAULT.
  return own_architecture != 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, nullptr) != 0 && errno == EFAULT;
}

void allow(const Descriptor& ruleset, const fs::path& path, std::uint64_t access) {
  const Descriptor place(open(path.c_str(), O_PATH | O_CLOEXEC));
  const struct [[gnu::packed]] {
    std::uint64_t access;
    std::int32_t place;
  } beneath{access, place.get()};
  if (place.is_open()) syscall(add_rule, ruleset.get(), 1, &beneath, 0);
}

bool is_needed_device(const std::string& name) {
  for (const char* start : {"null", "zero", "full", "dri", "accel", "nvidia", "kfd", "dxg", "mali", "kgsl", "galcore",
                            "pvr", "dma_heap", "ion"})
    if (name.starts_with(start)) return true;
  return false;
}

void confine_files(const fs::path& scratch) {
  const long version = landlock_version();
  if (version < first_usable_version) return;
  const std::uint64_t file_access = write_to_file | (version >= truncate_version ? truncate_file : 0);
  const struct {
    std::uint64_t files, network, scopes;
  } handled{file_access | remove_and_make | move_between_folders, version >= tcp_version ? bind_and_connect : 0,
            version >= signal_version ? signal_outside : 0};
  const Descriptor ruleset(static_cast<int>(syscall(create_ruleset, &handled, sizeof handled, 0)));

  allow(ruleset, scratch, handled.files);
  allow(ruleset, "/proc/self/task", file_access);  // NVIDIA's driver names its threads there
  std::error_code error;
  for (fs::directory_iterator device("/dev", error), end; device != end; device.increment(error))
    if (is_needed_device(device->path().filename())) allow(ruleset, device->path(), file_access);
  syscall(restrict_self, ruleset.get(), 0);
}

// Drivers reach their own daemons and the kernel through Unix and netlink sockets, so those stay.
void confine_network() {
  if (!has_seccomp()) return;
  const auto load = [](std::uint32_t offset) { return sock_filter{BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}; };
  const auto skip = [](std::uint32_t value, std::uint8_t if_equal, std::uint8_t if_not) {
    return sock_filter{BPF_JMP | BPF_JEQ | BPF_K, if_equal, if_not, value};
  };
  sock_filter filter[] = {
      load(offsetof(seccomp_data, arch)),
      skip(own_architecture, 0, 7),
      load(offsetof(seccomp_data, nr)),
      skip(io_uring_setup, 4, 0),  // it can open sockets too
      skip(SYS_socket, 0, 4),
      load(offsetof(seccomp_data, args)),
      skip(AF_UNIX, 2, 0),
      skip(AF_NETLINK, 1, 0),
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EACCES},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
  };
  const sock_fprog program{std::size(filter), filter};
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

}  // namespace

void enter_sandbox(const fs::path& scratch) {
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  confine_files(scratch);
  confine_network();
}

std::vector<std::string> missing_protections() {
  std::vector<std::string> missing;
  if (landlock_version() < first_usable_version)
    missing.emplace_back("the compiler can write outside its folder: this system has no Landlock 2 (Linux 5.19)");
  if (!has_seccomp()) missing.emplace_back("the compiler can use the network: this system has no seccomp filters");
  return missing;
}

}  // namespace clshrink::worker
