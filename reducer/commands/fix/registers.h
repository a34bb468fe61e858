// What a compiler says of registers and spills. A cure for a slow build can cost run time, and these are the first
// sign.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace clshrink {

// For one thread. Each is the most of any function.
struct RegisterUse {
  std::uint64_t registers = 0, spill_bytes = 0, stack_bytes = 0;
};

// Nothing if the log does not tell.
std::optional<RegisterUse> register_use_in(const std::string& log);

std::string to_string(const RegisterUse& use);

}  // namespace clshrink
