// Not by Boost's launchers: they allocate between fork and exec, when another thread may have held the allocator's
// lock.
#include "oracle/client/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>
#include <memory>
#include <system_error>

#include "oracle/worker/system/linux/descriptor.h"

namespace clshrink::oracle {
namespace {

pid_t spawn_with(Argv command, const posix_spawn_file_actions_t* actions, int flags) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  // We block some signals, and ignore one.
  sigset_t blocked, reset;
  sigemptyset(&blocked);
  sigemptyset(&reset);
  sigaddset(&reset, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setsigdefault(&attributes, &reset);
  posix_spawnattr_setflags(&attributes, static_cast<short>(flags | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF));
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category());
  return child;
}

}  // namespace

pid_t spawn(const Argv& command) { return spawn_with(command, nullptr, 0); }

pid_t spawn_apart(const Argv& command, const std::array<int, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &actions, posix_spawn_file_actions_destroy);
  // By way of high numbers, in case we were started with a standard stream closed and a pipe took its place.
  std::vector<worker::Descriptor> copies;
  for (int number = 0; const int stream : streams)
    posix_spawn_file_actions_adddup2(&actions, copies.emplace_back(fcntl(stream, F_DUPFD_CLOEXEC, 3)).get(), number++);
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  return spawn_with(command, &actions, POSIX_SPAWN_SETSID);
}

}  // namespace clshrink::oracle
