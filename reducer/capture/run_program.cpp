#include "reducer/capture/run_program.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "oracle/base/errors.h"
#include "oracle/capture_layer/protocol.h"
#include "oracle/client/process.h"
#include "oracle/client/spawn.h"
#include "reducer/capture/captured_build.h"
#include "reducer/capture/linker_trace.h"

namespace clshrink {

namespace {

using namespace std::chrono_literals;

void ask_for_layer(const std::filesystem::path& capture_folder, const Environment& added) {
  std::string names;
  for (const auto& [name, value] : added) {
    setenv(name.c_str(), value.c_str(), 1);
    names += name + ' ';
  }
  setenv(oracle::capture::added_variables_variable, names.c_str(), 1);
  std::string layers = oracle::own_file(oracle::capture::layer_file);
  if (const char* others = std::getenv("OPENCL_LAYERS"); others && *others) layers += std::string(":") + others;
  setenv("OPENCL_LAYERS", layers.c_str(), 1);
  setenv(oracle::capture::folder_variable, std::filesystem::absolute(capture_folder).c_str(), 1);
  setenv("PYOPENCL_NO_CACHE", "1", 0);  // From its cache, PyOpenCL would hand the driver a binary.
}

pid_t start(const Argv& command) try { return oracle::spawn(command); } catch (const std::system_error& error) {
  throw BadInput(fmt::format("cannot start {}: {}. After --, give the command as you would type it.", command[0],
                             error.code().message()));
}

}  // namespace

int run_captured(const Argv& command, const std::filesystem::path& capture_folder, const Environment& added,
                 const std::optional<WantedData>& data, const StopTokens& stops) {
  ask_for_layer(capture_folder, added);
  if (data)
    setenv(oracle::capture::data_variable,
           fmt::format("{} {} {}", data->max_bytes.count, data->launch_number, data->kernel).c_str(), 1);
  const LinkerTrace trace;
  const pid_t child = start(command);

  // Ctrl-C reaches the program too, and it gets time to end by itself. One that hangs in a driver may not notice.
  constexpr auto step = 20ms;
  auto since_stop = 0ms;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    std::this_thread::sleep_for(step);
    if (stops.search.stop_requested()) since_stop += step;
    if (since_stop == 2s) kill(child, SIGTERM);
    if (since_stop > 10s || stops.at_once.stop_requested()) kill(child, SIGKILL);
  }
  if (const auto libraries = trace.libraries_of_process_without_platform(); !libraries.empty())
    write_missing_platform(capture_folder, command.front(), libraries, added);
  return status;
}

}  // namespace clshrink
