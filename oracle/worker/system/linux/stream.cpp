#include "oracle/worker/system/linux/stream.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

int input = STDIN_FILENO, output = STDOUT_FILENO;
int signals = -1;

bool told_to_end() {
  static bool told = false;
  for (signalfd_siginfo info{}; signals >= 0 && read(signals, &info, sizeof info) > 0;)
    told |= info.ssi_signo != SIGCHLD;
  return told;
}

}  // namespace

void open_stream_as_supervisor() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGCHLD, SIGTERM, SIGHUP, SIGINT}) sigaddset(&set, number);
  sigprocmask(SIG_SETMASK, &set, nullptr);
  signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // orphans come to us, so no descendant escapes the limits
}

void open_stream_as_driver() {
  prctl(PR_SET_NAME, "clshrink-worker");
  input = driver_input;
  output = driver_output;
  for (const int descriptor : {input, output}) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

std::string read_stream() {
  for (;;) {
    pollfd events[] = {{input, POLLIN, 0}, {signals, POLLIN, 0}};
    poll(events, 2, -1);
    if (told_to_end()) throw Abandoned{};
    if (events[0].revents == 0) continue;
    char buffer[1 << 16];
    const ssize_t size = read(input, buffer, sizeof buffer);
    if (size > 0) return {buffer, static_cast<std::size_t>(size)};
    if (size == 0 || (errno != EINTR && errno != EAGAIN)) throw Abandoned{};
  }
}

void write_stream(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = write(output, bytes.data(), bytes.size());
    if (size >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(size));
    } else if (errno == EAGAIN || errno == EINTR) {
      pollfd room{output, POLLOUT, 0};
      poll(&room, 1, -1);
    } else {
      throw Abandoned{};
    }
  }
}

bool await_events(std::vector<pollfd> events, std::chrono::milliseconds at_most) {
  events.push_back({signals, POLLIN, 0});
  events.push_back({input, POLLRDHUP, 0});
  poll(events.data(), events.size(), static_cast<int>(at_most.count()));
  return !told_to_end() && events.back().revents == 0;
}

void await_exit(std::chrono::milliseconds at_most) {
  pollfd event{signals, POLLIN, 0};
  poll(&event, 1, static_cast<int>(at_most.count()));
  told_to_end();
}

}  // namespace clshrink::worker
