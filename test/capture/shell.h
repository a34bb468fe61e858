// A user's shell: a working folder, an environment, and commands.
#pragma once

#include <nlohmann/json.hpp>

#include "oracle/process.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {

struct Shell : Folder {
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

  // Runs host.c, into the folder "captured".
  std::string capture(const std::string& platform, oracle::Words steps) const {
    steps.insert(steps.begin(), {"capture", "--", in_build("capture-host"), platform});
    return clshrink(steps);
  }

  // The first build's folder whose name starts so.
  std::string captured(std::string_view start) const {
    for (const std::filesystem::path& folder : std::filesystem::directory_iterator(*this / "captured")) {
      if (folder.filename().string().starts_with(start)) return "captured" / folder.filename();
    }
    FAIL("no build is named " << start);
    return "";
  }

  nlohmann::json json(const std::string& file) const { return nlohmann::json::parse(read(*this / file)); }
};

}  // namespace clshrink::test
