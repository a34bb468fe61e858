// What the fake driver's compiler does.
#pragma once

#include <string>

namespace fake {

struct Built {
  bool succeeded = true;
  std::string log;
};

Built build(const std::string& source, const std::string& options);

[[noreturn]] void sleep_for_ever();

}  // namespace fake
