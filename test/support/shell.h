// A user's shell: a working folder, an environment, and commands.
#pragma once

#include <nlohmann/json.hpp>

#include "oracle/client/process.h"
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

  void write_script(const std::string& name, const std::string& commands) const {
    std::filesystem::permissions(write(name, "#!/bin/sh\n" + commands), std::filesystem::perms::owner_all);
  }

  // Gives the value of --command for a compiler that is this shell script. $1 is the kernel, and options follow.
  std::string compiler(const std::string& script) const {
    write_script("compiler", script);
    return "./compiler {} {options}";
  }

  // Whether this system's compiler has the bug, with no help from clshrink. `job` is a kernel, "--ocloc DEVICE" or
  // "--device pocl", and perhaps "--max-memory SIZE" or "--options=TEXT".
  bool fails_on_bare_compiler(const oracle::Words& job) const {
    const std::string last = job.back(), options = last.starts_with("--options=") ? last.substr(10) : "-w";
    const oracle::Words command =
        job.at(1) == "--ocloc"
            ? oracle::Words{"env", "ocloc", "compile", "-file", job[0], "-device", job.at(2), "-options", options}
            : oracle::Words{in_build("pocl-build"), job[0], options};
    const bool has_limit = job.size() > 4 && job[3] == "--max-memory";
    const oracle::Finished finished =
        oracle::run(process(command), {has_limit ? oracle::parse_bytes(job[4]) : limits.memory, limits.time});
    return finished.ending == (has_limit ? oracle::Ending::memory_limit : oracle::Ending::signalled);
  }

  nlohmann::json json(const std::string& file) const { return nlohmann::json::parse(read(*this / file)); }
};

}  // namespace clshrink::test
