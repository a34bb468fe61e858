// Drivers install signal handlers of their own, and some lose the stack. So ours stay in place: the driver's calls of
// sigaction() are only noted, and its handler runs after the stack has been printed.
#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>
#if __has_include(<execinfo.h>)
#include <execinfo.h>
#endif

#include "oracle/worker/protocol/message.h"
#include "oracle/worker/system/linux/stages.h"
#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

using Action = struct sigaction;

Action wanted_actions[NSIG]{};  // by the driver
bool installed = false;
std::atomic<bool> printed = false;

int real_sigaction(int number, const Action* action, Action* old) {
  static const auto real = reinterpret_cast<int (*)(int, const Action*, Action*)>(dlsym(RTLD_NEXT, "sigaction"));
  return real(number, action, old);
}

void print_frames([[maybe_unused]] int descriptor) {
#if __has_include(<execinfo.h>)
  void* frames[256];
  backtrace_symbols_fd(frames, backtrace(frames, std::size(frames)), descriptor);
#endif
}

void print_stack(int signal) {
  for (const std::string_view text :
       {std::string_view("\n"), stack_heading, name_of_fault(signal), std::string_view(":\n")})
    if (write(STDERR_FILENO, text.data(), text.size()) < 0) return;
  print_frames(STDERR_FILENO);
}

void on_fatal_signal(int number, siginfo_t* info, void* context) {
  const Action wanted = wanted_actions[number];
  const bool handled = wanted.sa_handler != SIG_DFL && wanted.sa_handler != SIG_IGN;
  const bool routine = handled && number == SIGFPE;  // PoCL steps over a kernel's division by zero
  if (!routine && !printed.exchange(true)) print_stack(number);
  if (!routine) wanted_actions[number] = {};  // a handler that returns must not meet the same fault for ever
  if (handled)
    return (wanted.sa_flags & SA_SIGINFO) != 0 ? wanted.sa_sigaction(number, info, context) : wanted.sa_handler(number);
  std::signal(number, SIG_DFL);
  raise(number);
}

}  // namespace

std::string_view name_of_fault(int signal) {
  constexpr std::pair<int, std::string_view> faults[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},
                                                         {SIGILL, "SIGILL"},   {SIGFPE, "SIGFPE"},
                                                         {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}};
  for (const auto& [number, name] : faults)
    if (number == signal) return name;
  return {};
}

// The first backtrace loads libgcc_s, which a signal handler cannot safely do. A driver may bring a newer libgcc_s, so
// this waits until the drivers are loaded.
void prepare_for_stacks() { print_frames(-1); }

void print_stack_on_crash() {
  printed = false;
  if (installed) return;
  static char spare_stack[1 << 18];
  const stack_t stack{.ss_sp = spare_stack, .ss_flags = 0, .ss_size = sizeof spare_stack};
  sigaltstack(&stack, nullptr);
  Action action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (int number = 1; number < NSIG; ++number)
    if (!name_of_fault(number).empty()) real_sigaction(number, &action, &wanted_actions[number]);
  installed = true;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int sigaction(int number, const Action* action, Action* old) {
  if (!installed || name_of_fault(number).empty()) return real_sigaction(number, action, old);
  const Action before = wanted_actions[number];
  if (action != nullptr) wanted_actions[number] = *action;
  if (old != nullptr) *old = before;
  return 0;
}

}  // namespace clshrink::worker
