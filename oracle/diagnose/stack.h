// Stacks in a log, as glibc, LLVM and the worker print them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oracle/profile.h"
#include "oracle/worker/protocol/message.h"

namespace clshrink::oracle {

bool is_stack_frame(std::string_view line);

// The first stack among `lines`, from the fault outwards: "clang::Parser::ParseStatement" or "libigc.so.1+0x675000".
// The frames of signal handlers and of abort() are left out.
std::vector<std::string> stack_in(const std::vector<std::string_view>& lines);

// The profile in a worker's reply. Throws worker::Garbled.
Profile profile_in(const worker::Message& reply);

// What tells this crash from others: its innermost frames, or for a stack overflow one frame of the cycle.
struct CrashSite {
  std::vector<std::string> frames;
  bool is_overflow = false;
};
CrashSite crash_site(const std::vector<std::string>& stack);

}  // namespace clshrink::oracle
