// The flags of one command. It keeps CLI11, which is slow to compile, in one file.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "reducer/reduction/reduce.h"

namespace CLI {
class App;
}

namespace clshrink {

class Flags {
 public:
  explicit Flags(CLI::App& command) : command_(command) {}

  // `names` is as "-o,--output", or with no dash for an argument. `take` gets each value, and may throw BadInput.
  using Take = std::function<void(const std::string&)>;
  void option(const std::string& names, const std::string& value_name, const std::string& help, const Take& take);
  void flag(const std::string& names, const std::string& help, bool& is_given);
  void argument(const std::string& name, const std::string& help, std::string& value);
  void arguments(const std::string& name, const std::string& help, std::vector<std::string>& values);  // one or more
  void examples(const std::string& text);

 private:
  CLI::App& command_;
};

// Runs once the flags are read, and gives the exit status. It may also throw any error of oracle/base/errors.h.
// The first Ctrl-C, SIGTERM or SIGHUP requests Stops::search, and the second Stops::at_once.
using Action = std::function<int(const StopTokens&)>;

struct Subcommand {
  const char* name;
  const char* summary;
  Action (*declare)(Flags&);
};

// Returns the exit status.
int run_command_line(int argc, char** argv, const std::vector<Subcommand>& commands);

}  // namespace clshrink
