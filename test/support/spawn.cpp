#include "test/support/spawn.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

namespace clshrink::test {
namespace {

using Clock = std::chrono::steady_clock;

void check(int error, const char* call) {
  if (error != 0) throw std::system_error(error, std::generic_category(), call);
}

// setpriv ends it if the test is killed, and env looks the program up on the command's own PATH.
pid_t start(const oracle::Process& process, int output) {
  Argv words{"setpriv", "--pdeathsig", "KILL", "env", "-C", process.folder};
  for (const auto& [name, value] : process.environment) words.push_back(name + "=" + value);
  words.insert(words.end(), process.command.begin(), process.command.end());
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) posix_spawn_file_actions_adddup2(&files, output, stream);
  sigset_t every_signal;
  sigfillset(&every_signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &every_signal);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  check(error, "posix_spawnp");
  return child;
}

// Leaves the child unreaped, so that the number of its group is not reused.
bool has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

// False if nothing came within that time.
bool read_more(int pipe, std::string& text, int milliseconds) {
  pollfd wanted{.fd = pipe, .events = POLLIN};
  std::array<char, 1 << 16> buffer;
  const ssize_t count = poll(&wanted, 1, milliseconds) > 0 ? read(pipe, buffer.data(), buffer.size()) : 0;
  if (count > 0) text.append(buffer.data(), count);
  return count > 0;
}

}  // namespace

ProcessResult spawn_and_wait(const oracle::Process& process, Seconds time) {
  const rlimit no_cores{};
  setrlimit(RLIMIT_CORE, &no_cores);
  std::array<int, 2> ends{};
  check(pipe2(ends.data(), O_CLOEXEC) == 0 ? 0 : errno, "pipe2");
  const auto deadline = Clock::now() + time;
  const pid_t child = start(process, ends[1]);

  ProcessResult result;
  while (!has_ended(child) && Clock::now() < deadline) read_more(ends[0], result.output, 5);
  const bool is_late = !has_ended(child);
  kill(-child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  while (read_more(ends[0], result.output, 0)) continue;
  for (const int end : ends) close(end);
  result.ending = is_late ? Ending::time_limit : WIFSIGNALED(status) ? Ending::signalled : Ending::exited;
  result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

}  // namespace clshrink::test
