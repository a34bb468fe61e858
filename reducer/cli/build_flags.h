// The flags that say how a kernel is built, for every command that builds one.
#pragma once

#include "reducer/cli/command_line.h"

namespace clshrink {

class BuildFlags {
 public:
  // The object must stay where it is until the flags are read.
  void declare(CLI::App& command);

  // For a kernel file, or a build that `clshrink capture` saved: there, the flags override what was captured.
  // Throws BadInput.
  BuildSpec spec_for(const std::filesystem::path& kernel) const;

  bool names_a_target() const { return !compilers_.empty(); }

 private:
  std::vector<decltype(oracle::Target::compiler)> compilers_;
  BuildSpec given_;
  Environment variables_;
  bool no_sandbox_ = false, launch_ = false;
};

// What the user should hear before the first build.
std::vector<std::string> warnings_for(const BuildSpec& spec);

// "--env": NAME=VALUE, or NAME with the value that it has now. Throws BadInput.
std::pair<std::string, std::string> parse_variable(const std::string& text);

// Fewer than the machine has, under taskset or inside a cluster's job.
unsigned usable_cores();

inline const CLI::Validator job_count = CLI::Range(1, 1024).description("");

}  // namespace clshrink
