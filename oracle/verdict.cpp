#include "oracle/verdict.h"

#include <array>

namespace clshrink::oracle {

std::string_view to_string(Outcome outcome) {
  static constexpr std::array names{"builds", "source-error", "resource-limit", "internal-error", "crash",
                                    "memory", "time"};
  return names.at(static_cast<std::size_t>(outcome));
}

}  // namespace clshrink::oracle
