// What differs between the languages of kernels, as a value. It needs no Clang, so the reducer links it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "passes/edit/options.h"

namespace clshrink::passes {

// For a language whose kernels include a toolkit's and the system's headers. Those headers stay as #include lines. All
// others are pasted in.
struct Toolkit {
  // A header in a folder of the system or the toolkit stays if it lies directly there, or in one of these. Any other
  // is a library's.
  std::set<std::string> own_folders;
  std::map<std::string, std::string> our_headers;  // by name; they are found after all others
  std::string first_lines;                         // what our Clang must read before a kernel
  std::string targets_first_lines;                 // what the target reads by itself, as its macros tell
  std::set<std::string> keywords;                  // macros that are never expanded
  std::set<std::string> macros_to_ask;             // of the target, since the headers test them
};

struct Language {
  std::string name;
  std::vector<std::string> extensions;  // of its files; the first is that of a result
  std::string empty_kernel;
  std::string no_optimiser;  // the option that switches it off; empty if the compilers share none
  std::string noinline;
  bool has_reference = false;  // on which a kernel can be run, to check its results
  bool allows_recursion = false;
  bool is_cpp = false;          // whatever the options are
  bool is_for_drivers = false;  // OpenCL's drivers take it. Any other needs a compiler that the user names
  bool has_stages = false;      // a compiler may run each stage as a program of its own
  std::string device_error;     // code that fails to build for the device, and prints the string literals for its {}

  // For a language whose kernels share their file with host code: it is defined only while the device's code is built.
  std::string device_macro;

  // Clang's command line, without the file. It is for the front end itself if it starts with -cc1.
  std::vector<std::string> (*clang_arguments)(const Options& options) = nullptr;
  // For a built-in that Clang lacks: what must come before any stand-in, and one for a function, whose name is {}.
  std::string before_stand_ins, function_stand_in;
  // Passes write new code in the words of OpenCL C. These are the words that differ.
  std::map<std::string, std::string> own_words;
  std::optional<Toolkit> toolkit;

  const std::string& extension() const { return extensions.front(); }
};

const Language& opencl();
const Language& cuda();
const Language& hip();

// OpenCL C for an extension that no language has.
const Language& language_for(std::string_view extension);

// The files of the Clang and the LLVM that clshrink-passes loads.
std::vector<std::string> clang_libraries();

}  // namespace clshrink::passes
