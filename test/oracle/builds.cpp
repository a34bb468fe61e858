#include "test/oracle/builds.h"

#include <fstream>
#include <thread>

namespace clshrink::test {

bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 2000; ++tries) {
    if (condition()) return true;
    std::this_thread::sleep_for(10ms);
  }
  return false;
}

bool is_running(pid_t pid) {
  std::string stat;
  return std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/stat"), stat) && !contains(stat, ") Z ");
}

}  // namespace clshrink::test
