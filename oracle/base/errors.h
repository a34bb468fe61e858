// Why work stops early. Each message says what happened and what to do next.
#pragma once

#include <stdexcept>

namespace clshrink {

// Bad usage or input: exit status 2.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The compiler or device is missing, or cannot be reached: exit status 3. Never a verdict on a kernel.
struct UnusableTarget : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A stop was requested. The process that was running has been killed.
struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace clshrink
