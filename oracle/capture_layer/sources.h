// A program's source with all that it includes, laid out to build the same way on any machine.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "oracle/base/build_options.h"

namespace clshrink::oracle::capture {

// What the program hands to the driver.
struct Unit {
  std::string source;
  std::string options;
  std::map<std::string, std::string> embedded_headers;  // those of clCompileProgram, by name
  std::filesystem::path working_folder;
};

struct Sources {
  // By their paths in the build's folder: kernel.cl, embedded/NAME, and headers/ABSOLUTE-PATH.
  std::map<std::filesystem::path, std::string> files;
  Argv include_folders;  // in the build's folder, in the order of search
  BuildOptions options;  // without -I
};

Sources gather_sources(const Unit& unit);

// The first kernel that kernel.cl defines, or else "program". The name only makes a build's folder easy to recognise.
std::string first_kernel_name(const Sources& sources);

}  // namespace clshrink::oracle::capture
