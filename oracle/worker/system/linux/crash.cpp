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
#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

using Action = struct sigaction;

struct FatalSignal {
  int number;
  std::string_view name;
  Action wanted{};  // by the driver
};

FatalSignal fatal_signals[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"},
                               {SIGFPE, "SIGFPE"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}};
bool installed = false;
std::atomic<bool> printed = false;

FatalSignal* find_fatal(int number) {
  for (FatalSignal& fatal : fatal_signals)
    if (fatal.number == number) return &fatal;
  return nullptr;
}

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

void print_stack(const FatalSignal& fatal) {
  for (const std::string_view text : {std::string_view("\n"), stack_heading, fatal.name, std::string_view(":\n")})
    if (write(STDERR_FILENO, text.data(), text.size()) < 0) return;
  print_frames(STDERR_FILENO);
}

void on_fatal_signal(int number, siginfo_t* info, void* context) {
  FatalSignal& fatal = *find_fatal(number);
  const Action wanted = fatal.wanted;
  const bool handled = wanted.sa_handler != SIG_DFL && wanted.sa_handler != SIG_IGN;
  const bool routine = handled && number == SIGFPE;  // PoCL steps over a kernel's division by zero
  if (!routine && !printed.exchange(true)) print_stack(fatal);
  if (!routine) fatal.wanted = {};  // a handler that returns must not meet the same fault for ever
  if (handled)
    return (wanted.sa_flags & SA_SIGINFO) != 0 ? wanted.sa_sigaction(number, info, context) : wanted.sa_handler(number);
  std::signal(number, SIG_DFL);
  raise(number);
}

}  // namespace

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
  for (FatalSignal& fatal : fatal_signals) real_sigaction(fatal.number, &action, &fatal.wanted);
  installed = true;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int sigaction(int number, const Action* action, Action* old) {
  FatalSignal* fatal = installed ? find_fatal(number) : nullptr;
  if (fatal == nullptr) return real_sigaction(number, action, old);
  const Action before = fatal->wanted;
  if (action != nullptr) fatal->wanted = *action;
  if (old != nullptr) *old = before;
  return 0;
}

}  // namespace clshrink::worker
