// A user's shell: a working folder, an environment, and commands.
#pragma once

#include <nlohmann/json.hpp>

#include "oracle/process.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {

inline oracle::Words operator+(oracle::Words words, const oracle::Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

struct UserShell : Folder {
  std::map<std::string, std::string> environment{{"POCL_CACHE_DIR", path() / "cache"}};

  static constexpr oracle::Limits limits{{std::uint64_t{8} << 30}, oracle::Seconds(600)};

  oracle::Process process(const oracle::Words& command) const { return {command, path(), environment}; }
  oracle::Finished run(const oracle::Words& command) const { return oracle::run(process(command), limits); }

  // Gives what it printed.
  std::string clshrink(oracle::Words arguments, int status = 0) const {
    arguments.insert(arguments.begin(), in_build("clshrink"));
    const oracle::Finished finished = run(arguments);
    INFO(oracle::shell_quote(arguments) << "\n" << finished.output);
    REQUIRE(finished.ending == oracle::Ending::exited);
    REQUIRE(finished.code == status);
    return finished.output;
  }

  nlohmann::json json(const std::string& file) const { return nlohmann::json::parse(read(*this / file)); }
};

}  // namespace clshrink::test
