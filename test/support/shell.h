// A user's shell: a working folder, an environment, and commands.
#pragma once

#include <nlohmann/json.hpp>

#include "oracle/process.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {

struct UserShell : Folder {
  std::map<std::string, std::string> environment{{"POCL_CACHE_DIR", path() / "cache"}};

  oracle::Finished run(const oracle::Words& command) const {
    return oracle::run({command, path(), environment}, {oracle::parse_bytes("6G"), oracle::Seconds(600)});
  }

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
