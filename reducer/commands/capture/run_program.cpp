#include "reducer/commands/capture/run_program.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "oracle/base/errors.h"
#include "oracle/capture_layer/protocol.h"
#include "oracle/client/process.h"
#include "oracle/client/spawn.h"
#include "oracle/diagnose/status_names.h"
#include "reducer/commands/capture/captured_build.h"
#include "reducer/engine/builds/wsl.h"
#include "reducer/support/storage/files.h"

namespace clshrink {

namespace {

using namespace std::chrono_literals;

namespace fs = std::filesystem;
namespace capture = oracle::capture;

// `folder` is spelled as the program's system needs it.
Environment variables_for(const CaptureJob& job, const std::string& folder) {
  Environment variables = job.variables;
  std::string& names = variables[capture::added_variables_variable];
  for (const auto& [name, value] : job.variables) names += name + ' ';
  variables[capture::folder_variable] = folder;
  if (const auto& data = job.data)
    variables[capture::data_variable] =
        fmt::format("{} {} {}", data->max_bytes.count, data->launch_number, data->kernel);
  // From its cache, PyOpenCL would hand the driver a binary.
  if (std::getenv("PYOPENCL_NO_CACHE") == nullptr) variables.try_emplace("PYOPENCL_NO_CACHE", "1");
  return variables;
}

void put_first_in_list(const char* variable, const std::string& item, char separator) {
  const char* others = std::getenv(variable);
  setenv(variable, (others != nullptr && *others != '\0' ? item + separator + others : item).c_str(), 1);
}

pid_t start(const Argv& command) try { return oracle::spawn(command); } catch (const std::system_error& error) {
  throw BadInput(fmt::format("cannot start {}: {}. After --, give the command as you would type it.", command[0],
                             error.code().message()));
}

// Gives the status as waitpid() does.
int run_to_its_end(const Argv& command, const StopTokens& stops) {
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
  return status;
}

// Traces every process that we start while this object lives, unless the user is tracing already.
class LinkerTrace {
 public:
  LinkerTrace() {
    std::error_code ignored;
    std::string name = fs::absolute(fs::temp_directory_path(ignored) / "clshrink-trace-XXXXXX");
    if (std::getenv("LD_DEBUG") != nullptr || mkdtemp(name.data()) == nullptr) return;
    folder_ = name;
    setenv("LD_DEBUG", "files", 1);
    setenv("LD_DEBUG_OUTPUT", (folder_ / "process").c_str(), 1);
  }

  LinkerTrace(const LinkerTrace&) = delete;
  LinkerTrace& operator=(const LinkerTrace&) = delete;

  ~LinkerTrace() {
    if (folder_.empty()) return;
    unsetenv("LD_DEBUG");
    unsetenv("LD_DEBUG_OUTPUT");
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  // Of a process whose ICD loader opened drivers and then no layer, as it does when none has a platform. Else empty.
  std::vector<std::string> libraries_of_process_without_platform() const {
    static const RE2 opened_by_loader(R"(dynamically loaded by (/.*/libOpenCL[^/]*) \[)", RE2::Latin1);
    std::error_code ignored;
    for (const fs::path& file : fs::directory_iterator(folder_, ignored)) {
      const std::string trace = read_file(file);
      std::string loader;
      if (!RE2::PartialMatch(trace, opened_by_loader, &loader) ||
          trace.find(oracle::capture::layer_file) != std::string::npos)
        continue;
      const bool has_layers =
          fs::exists(loader, ignored) && read_file(loader).find("OPENCL_LAYERS") != std::string::npos;
      if (has_layers) return libraries_in_trace(trace);
    }
    return {};
  }

 private:
  fs::path folder_;
};

void run_on_linux(const CaptureJob& job, const StopTokens& stops) {
  for (const auto& [name, value] : variables_for(job, fs::absolute(job.folder))) setenv(name.c_str(), value.c_str(), 1);
  put_first_in_list("OPENCL_LAYERS", oracle::own_file(capture::layer_file), ':');
  const LinkerTrace trace;
  const int status = run_to_its_end(job.command, stops);
  if (const auto libraries = trace.libraries_of_process_without_platform(); !libraries.empty())
    write_missing_platform(job.folder, job.command.front(), libraries, job.variables);
  fmt::print("\nThe program {}.\n", oracle::how_it_ended(status));
}

// The variables go as arguments, since WSL does not hand ours on.
void run_on_windows(const CaptureJob& job, const StopTokens& stops) {
  const std::string folder = path_for_windows(job.folder);
  Argv command = job.worker;
  command.insert(command.end(),
                 {"--capture", folder, fmt::format("{}={}", capture::worker_variable, shell_quote(job.worker))});
  for (const auto& [name, value] : variables_for(job, folder)) command.push_back(fmt::format("{}={}", name, value));
  const std::string& program = job.command.front();
  std::error_code ignored;
  command.insert(command.end(), {"--", fs::exists(program, ignored) ? path_for_windows(program) : program});
  command.insert(command.end(), job.command.begin() + 1, job.command.end());
  put_first_in_list("WINEDLLOVERRIDES", "opencl=native,builtin", ';');  // Wine would prefer its own OpenCL.dll
  if (run_to_its_end(command, stops) != 0 && !stops.search.stop_requested())
    throw BadInput(fmt::format("the worker could not run {}. The reason stands above.", program));
}

}  // namespace

void run_captured(const CaptureJob& job, const StopTokens& stops) {
  job.worker.empty() ? run_on_linux(job, stops) : run_on_windows(job, stops);
}

}  // namespace clshrink
