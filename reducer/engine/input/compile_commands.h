// A compilation database, as CMake, Meson, Ninja and Bear write it: compile_commands.json.
#pragma once

#include <map>

#include "reducer/engine/input/build_line.h"

namespace clshrink {

class CompileCommands {
 public:
  // `database` may be the folder that holds the file. Throws BadInput.
  explicit CompileCommands(const std::filesystem::path& database);

  // In the database's order. Throws BadInput if there is none.
  std::vector<BuildLine> commands_for(const std::filesystem::path& source) const;

 private:
  struct Entry {
    std::filesystem::path folder;
    Argv arguments;
    std::string command;  // for a shell, if there are no arguments
  };

  std::filesystem::path file_;
  std::multimap<std::filesystem::path, Entry> entries_;  // by the source's real path
};

}  // namespace clshrink
