// A user's shell: a working folder, an environment, and commands.
#pragma once

#include <nlohmann/json.hpp>

#include "oracle/client/process.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"
#include "test/support/spawn.h"

namespace clshrink::test {

inline Argv operator+(Argv words, const Argv& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

struct UserShell : Folder {
  std::map<std::string, std::string> environment{{"POCL_CACHE_DIR", path() / "cache"}};

  static constexpr Limits limits{{std::uint64_t{8} << 30}, Seconds(600)};

  oracle::Process process(const Argv& command) const { return {command, path(), environment}; }
  ProcessResult run(const Argv& command) const { return spawn_and_wait(process(command), limits.time); }

  // Gives what it printed.
  std::string clshrink(Argv arguments, int status = 0) const {
    arguments.insert(arguments.begin(), in_build("clshrink"));
    const ProcessResult finished = run(arguments);
    INFO(shell_quote(arguments) << "\n" << finished.output);
    REQUIRE(finished.ending == Ending::exited);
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

  // Whether this system's compiler has the bug, with no help from clshrink. `spec` is a kernel, "--ocloc DEVICE" or
  // "--device pocl", and perhaps "--max-memory SIZE" or "--options=TEXT".
  bool fails_on_bare_compiler(const Argv& spec) const {
    const std::string last = spec.back(), options = last.starts_with("--options=") ? last.substr(10) : "-w";
    const Argv command = spec.at(1) == "--ocloc" ? Argv{"env",     "ocloc",    "compile",  "-file", spec[0],
                                                        "-device", spec.at(2), "-options", options}
                                                 : Argv{in_build("device-build"), "Portable", spec[0], options};
    const bool has_limit = spec.size() > 4 && spec[3] == "--max-memory";
    if (!has_limit) return run(command).ending == Ending::signalled;
    return oracle::run(process(command), {parse_bytes(spec[4]), limits.time}).ending == Ending::memory_limit;
  }

  // The same for the steps of test/programs/host.c.
  bool dies_on_pocl(const Argv& steps) const {
    return run(Argv{in_build("capture-host"), "Portable"} + steps).ending == Ending::signalled;
  }

  nlohmann::json json(const std::string& file) const { return nlohmann::json::parse(read(*this / file)); }
};

}  // namespace clshrink::test
