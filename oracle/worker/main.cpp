#include <cstdio>
#include <exception>
#include <string_view>

#include "oracle/worker/opencl/driver.h"
#include "oracle/worker/protocol/message.h"
#include "oracle/worker/supervisor.h"
#include "oracle/worker/system/system.h"

int main(int argc, char** argv) {
  using namespace clshrink::worker;
  const std::string_view flag = argc > 1 ? argv[1] : "";
  if (flag == "--driver") serve_builds();
  try {
    if (flag.empty()) supervise();
    if (flag == "--capture") {
      run_captured_program();
      return 0;
    }
  } catch (const Abandoned&) {
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clshrink-worker: %s\n", error.what());
    return 1;
  }
  std::printf(
      "clshrink-worker builds kernels for clshrink, which talks to it on standard input and output (protocol %d).\n"
      "To use the drivers of another machine, put it there and run:\n"
      "  clshrink devices --worker 'ssh HOST clshrink-worker'\n",
      protocol_version);
  return flag == "--help" || flag == "--version" ? 0 : 2;
}
