// Child processes under limits. The whole tree of each ends with its owner, even if we are killed.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "oracle/base/process_result.h"
#include "oracle/base/shell_words.h"

namespace clshrink::oracle {

struct Process {
  Argv command;                                    // the program is looked up on PATH
  std::filesystem::path folder;                    // its working directory; empty for ours
  std::map<std::string, std::string> environment;  // on top of ours
};

// Throws UnusableTarget if the program cannot be started.
ProcessResult run(const Process& process, const Limits& limits, const std::stop_token& stop = {});

// A child that answers requests on its standard input and output. Each message is a 4-byte little-endian length and
// that many bytes. The child starts with the first request, and again after it has died.
class Server {
 public:
  explicit Server(Process process);
  ~Server();

  // Nothing if it died, or crossed a limit, before it had answered.
  std::optional<std::string> ask(std::string_view request, const Limits& limits, const std::stop_token& stop = {});

 private:
  Process process_;
  std::unique_ptr<class Connection> connection_;
};

// On this machine.
Bytes free_memory();

// One of our own programs or libraries, such as "clshrink-worker": beside the running program, or where it installs.
std::filesystem::path own_file(std::string_view name);

}  // namespace clshrink::oracle
