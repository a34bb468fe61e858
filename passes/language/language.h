// What differs between the languages of kernels, as a value. It needs no Clang, so the reducer links it.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "passes/edit/options.h"

namespace clshrink::passes {

struct Language {
  std::string name;
  std::vector<std::string> extensions;  // of its files; the first is that of a result
  std::string empty_kernel;
  std::string no_optimiser;  // the option that switches it off; empty if the compilers share none
  std::string noinline;
  bool has_reference = false;  // on which a kernel can be run, to check its results
  bool allows_recursion = false;

  // Clang's command line, without the file. It is for the front end itself if it starts with -cc1.
  std::vector<std::string> (*clang_arguments)(const Options& options) = nullptr;
  // For a built-in that Clang lacks: what must come before any stand-in, and one for a function, whose name is {}.
  std::string before_stand_ins, function_stand_in;

  const std::string& extension() const { return extensions.front(); }
};

const Language& opencl();

// OpenCL C for an extension that no language has.
const Language& language_for(std::string_view extension);

}  // namespace clshrink::passes
