#include "test/fake_driver/faults.h"

#include <unistd.h>

#undef NDEBUG
#include <cassert>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <list>
#include <map>

#include "test/fake_driver/rules.h"

namespace fake {
namespace {

// `amount` is from the rule; 0 if it has none.
using Effect = std::function<Built(long amount, long tokens)>;

constexpr const char* front_end_log = "fcl build 1 succeeded.\nfcl build 2 succeeded.\n";

Effect failing_with(const std::string& log) {
  return [log](long, long) { return Built{false, log}; };
}

Built crash(long /*amount*/, long /*tokens*/) {
  volatile int* volatile nowhere = nullptr;
  *nowhere = 0;  // NOLINT(clang-analyzer-core.NullDereference)
  return {};
}

Built overflow(long amount, long tokens) {  // NOLINT(misc-no-recursion)
  return tokens < 0 ? Built{} : Built{overflow(amount, tokens + 1).succeeded};
}

Built fail_assertion(long /*amount*/, long tokens) {
  assert(tokens < 0 && "the fake driver was asked to fail");
  return {};
}

Built trap_crash(long amount, long tokens) {
  static sigjmp_buf before;
  struct sigaction action{};
  action.sa_handler = [](int) { siglongjmp(before, 1); };
  sigaction(SIGSEGV, &action, nullptr);
  if (sigsetjmp(before, 1) == 0) crash(amount, tokens);
  return {false, "IGC: Internal Compiler Error: Segmentation violation"};
}

Built flood(long /*amount*/, long /*tokens*/) {
  const std::string line(1000, 'x');
  for (;;) std::puts(line.c_str());
}

Built spin(long milliseconds, long tokens) {
  const std::clock_t start = std::clock();
  while (milliseconds == 0 || std::clock() - start < milliseconds * tokens * (CLOCKS_PER_SEC / 1000)) {
  }
  return {};
}

Built hog(long kilobytes, long tokens) {
  std::list<std::string> held;
  for (long used = 0; kilobytes == 0 || used < kilobytes * tokens; used += 256) held.emplace_back(256 << 10, 'x');
  return {};
}

Built leak(long kilobytes, long /*tokens*/) {
  static std::list<std::string> held;
  held.emplace_back(kilobytes << 10, 'x');
  return {};
}

Built leave_process(long /*amount*/, long /*tokens*/) {
  const pid_t child = fork();
  if (child != 0) return {true, "forked " + std::to_string(child)};
  setsid();
  sleep_for_ever();
}

std::map<std::string, Effect> effects() {
  const char* log = std::getenv("FAKE_CL_LOG");
  return {{"out-of-memory", failing_with(std::string(front_end_log) + "Error: out of memory.")},
          {"internal-error", failing_with(std::string(front_end_log) + "Error: Internal Error.")},
          {"log", failing_with(log != nullptr ? log : "")},
          {"crash", crash},
          {"overflow", overflow},
          {"assert", fail_assertion},
          {"exit", [](long, long) -> Built { std::exit(0); }},
          {"trapped", trap_crash},
          {"hang", [](long, long) -> Built { sleep_for_ever(); }},
          {"flood", flood},
          {"spin", spin},
          {"hog", hog},
          {"fork", leave_process},
          {"leak", leak}};
}

}  // namespace

void sleep_for_ever() {
  for (;;) pause();
}

Built build(const std::string& source, const std::string& options) {
  if (source.find("#error") != std::string::npos || source.find("#pragma GCC error") != std::string::npos)
    return {false, "<source>:1:2: error: the source asks for an error"};
  static int builds = 0;
  const std::map<std::string, Effect> known = effects();
  std::vector<std::string> names;
  for (const auto& [name, effect] : known) names.push_back(name);
  const Tokens tokens = tokens_of(source);
  const auto fault = find_fault(names, tokens, options, builds++);
  return fault ? known.at(fault->name)(fault->amount, std::ssize(tokens)) : Built{};
}

}  // namespace fake
