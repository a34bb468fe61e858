// The supervisor's child that loads a driver and builds with it, for as long as it lives.
#pragma once

#include <cstdlib>
#include <string_view>

#include "oracle/worker/protocol/message.h"

namespace clshrink::worker {

[[noreturn]] void serve_builds();

// Tells the supervisor which step comes next, in case it is the last.
void enter_stage(std::string_view stage);

// An OpenCL status other than success, which ends a build.
struct Failed {
  int status = 0;
  std::string launch_mistake = {};
};

// The compiler or the device is not there, which says nothing about the kernel.
struct Unavailable {
  std::string reason;
};

// Wine turns a crash in the host's driver into a call that returns the exception's code, with the driver's locks held.
inline void die_if_crashed(int status) {
  if (static_cast<unsigned>(status) >> 16 == 0xC000) std::_Exit(status);
}

inline void check(int status) {
  die_if_crashed(status);
  if (status != 0) throw Failed{status};
}

// These print the build log. They throw Failed or Unavailable.
Message build_on_device(const Message& request);
Message build_with_ocloc(const Message& request);
Message build_with_nvrtc(const Message& request);

Message describe_ocloc(const Message& request);
Message describe_nvrtc(const Message& request);

}  // namespace clshrink::worker
