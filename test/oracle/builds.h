// Short ways to ask for a build.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>

#include "oracle/base/errors.h"
#include "oracle/compilers/command.h"
#include "oracle/oracle.h"
#include "test/support/catch.h"
#include "test/support/fake_driver.h"

namespace clshrink::test {

using namespace oracle;
using namespace std::chrono_literals;

constexpr Bytes megabytes(std::uint64_t count) { return {count << 20}; }
inline constexpr Limits ample{megabytes(2000), 60s};
inline constexpr const char* plain_kernel = "kernel void fill(global int *data) { data[0] = 1; }\n";

inline Target fake(const std::string& rules) { return {.environment = fake_driver(rules)}; }

// A compiler that is this shell script. The kernel's file is $1.
inline Target shell(const std::string& script) { return {Command{{"bash", "-c", script, "compiler", "{}"}}}; }

inline Verdict build_once(const Target& target, const std::string& source = plain_kernel, const Limits& limits = ample,
                          const Argv& options = {}) {
  return Oracle(target).build({source, options_from(options), limits});
}

template <class Error>
std::string message_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  FAIL("nothing was thrown");
  return "";
}

// Waits for up to 20 seconds.
bool eventually(const std::function<bool()>& condition);
bool is_running(pid_t pid);

}  // namespace clshrink::test
