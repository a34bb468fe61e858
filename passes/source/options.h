// What the build options mean for reading a kernel.
#pragma once

#include <string>
#include <vector>

namespace clshrink::passes {

// What follows each `flag` in the options, joined or as the next word: "-D" gives "X=1" for -DX=1 and for -D X=1.
std::vector<std::string> values_of(const std::string& flag, const std::vector<std::string>& options);

// Those of the user's options that change the language, as clang -cc1 takes them.
std::vector<std::string> language_options(const std::vector<std::string>& options);

// The user's -D and -U, as directives in the same order.
std::string macro_definitions(const std::vector<std::string>& options);

}  // namespace clshrink::passes
