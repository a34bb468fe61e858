#include "reducer/commands/fix/registers.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace clshrink {

// In the words of ptxas, and of LLVM's back end for AMD, which counts spilled registers of four bytes.
std::optional<RegisterUse> register_use_in(const std::string& log) {
  const auto most = [&](const RE2& pattern) {
    std::uint64_t largest = 0, number = 0;
    for (re2::StringPiece rest(log); RE2::FindAndConsume(&rest, pattern, &number);) largest = std::max(largest, number);
    return largest;
  };
  const RegisterUse use{most(R"(Used (\d+) registers)") + most(R"( VGPRs: (\d+))"),
                        most(R"((\d+) bytes spill stores)") + 4 * most(R"(VGPRs Spill: (\d+))"),
                        most(R"((\d+) bytes stack frame)") + most(R"(ScratchSize \[bytes/\w+\]: (\d+))")};
  return use.registers > 0 ? std::optional(use) : std::nullopt;
}

std::string to_string(const RegisterUse& use) {
  return fmt::format("{} registers, {} bytes of spills, {} bytes of stack", use.registers, use.spill_bytes,
                     use.stack_bytes);
}

}  // namespace clshrink
