// What the build options mean for reading a kernel.
#pragma once

#include <climits>
#include <cstdint>
#include <string>
#include <vector>

namespace clshrink::passes {

// What a command for CUDA or HIP says, apart from macros and headers.
struct ToolkitCommand {
  enum class Compiler : std::uint8_t { unknown, nvcc, nvrtc, hipcc, clang };  // a wrapper's is unknown

  Compiler compiler = Compiler::unknown;
  std::string program;
  std::string architecture;                  // the last that it names, such as "sm_90"; or empty
  std::string standard = "17";               // of C++
  std::vector<std::string> toolkit_folders;  // that it names
  bool reads_toolkit_headers = true;
  bool builds_host_code = true;
  bool is_device_the_default = false;  // for a function that says neither __host__ nor __device__
  bool are_warnings_errors = false;
};

struct Options {
  std::vector<std::string> flags;  // those that name no macro or header; only the language's count
  std::string definitions;         // -D and -U, as directives
  std::vector<std::string> include_folders, forced_headers;
  std::vector<std::string> system_folders;  // among the include folders
  std::string extension;                    // of the kernel's file, which tells the language
  // The kernel is slow to compile, maybe for our Clang too. So that gives up on a constant expression of many steps, as
  // an error. And an analysis estimates which tokens cause the work.
  bool is_costly = false;
  ToolkitCommand command;
  bool is_host_side = false;  // of a file that has both sides, our Clang is to parse the host's
};

inline Options as_costly(Options options) {
  options.is_costly = true;
  return options;
}

// How Clang must parse one user's kernels.
struct Dialect {
  Options options;
  std::string stand_ins;  // for the vendor's built-ins
  std::string includes;   // of the toolkit's and the system's headers, to precompile
  std::string complaint;  // the first error that is left, for the user
  // Of templates, in one parse. A cut can make a recursive template run away, and keep Clang busy for minutes.
  unsigned most_instantiations = UINT_MAX;
};

}  // namespace clshrink::passes
