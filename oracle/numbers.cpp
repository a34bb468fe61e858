#include "oracle/numbers.h"

#include <fmt/format.h>

namespace clshrink::oracle {

std::string to_string(const Mismatch& mismatch) {
  return fmt::format("{} is {}, and should be {}{}", mismatch.element, mismatch.actual, mismatch.expected,
                     mismatch.count > 1 ? fmt::format(" (1 of {} wrong numbers)", mismatch.count) : "");
}

}  // namespace clshrink::oracle
