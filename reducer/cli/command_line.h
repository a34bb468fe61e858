// Reads the command line, runs the command, and turns its errors into exit statuses.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "reducer/commands/reduce/reduce.h"

namespace clshrink {

// Runs once the flags are read, and gives the exit status. It may also throw any error of oracle/base/errors.h.
// The first Ctrl-C, SIGTERM or SIGHUP requests Stops::search, and the second Stops::at_once.
using Action = std::function<int(const StopTokens&)>;

// A command that declares this flag gets in it the words after --, as one line for a shell.
constexpr const char* build_line_flag = "--build-line";

struct Subcommand {
  const char* name;
  const char* summary;
  Action (*declare)(CLI::App&);
};

// Returns the exit status.
int run_command_line(int argc, char** argv, const std::vector<Subcommand>& commands);

}  // namespace clshrink
