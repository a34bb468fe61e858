// Command lines and build options, split as a shell would, but with no expansion.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clshrink::oracle {

using Words = std::vector<std::string>;

// Throws BadInput on an open quote.
Words split_words(std::string_view text);

// The same for build options, where a backslash stays unless it comes before a quote or a space: -Isrc\kernels
Words split_options(std::string_view text);

// For a POSIX shell, and for people to copy. split_words() undoes it.
std::string shell_quote(const Words& words);

// The string that clBuildProgram takes. split_options() undoes it.
std::string join_options(const Words& options);

}  // namespace clshrink::oracle
