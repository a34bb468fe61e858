// What the build options mean for reading a kernel.
#pragma once

#include <string>
#include <vector>

namespace clshrink::passes {

struct Options {
  std::vector<std::string> flags;  // those that name no macro or header; only the language's count
  std::string definitions;         // -D and -U, as directives
  std::vector<std::string> include_folders, forced_headers;
  std::string extension;  // of the kernel's file, which tells the language
};

}  // namespace clshrink::passes
