// How a report's steps are spelled on the system where the failure happened.
#pragma once

#include "oracle/target.h"

namespace clshrink {

struct Repetition {
  int attempts = 1;
  bool until_success = false;  // otherwise until the command fails
};

// The commands are whole lines.
struct Shell {
  const char* language;  // for a block of Markdown
  const char *unzip, *compile_host_program, *compile_host_program_with_threads, *compile_limit_program;
  const char *host_program, *limit_program;                       // the words that run them
  Argv (*preloading)(const std::vector<std::string>& libraries);  // runs the host program
  std::string (*run)(const Environment& environment, const Argv& command, const Repetition& repetition);
};

// PowerShell for Windows, and otherwise a POSIX shell.
const Shell& shell_for(const oracle::DeviceInfo& facts);

}  // namespace clshrink
