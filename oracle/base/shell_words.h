// Command lines, split as a shell would, but with no expansion.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clshrink {

using Argv = std::vector<std::string>;

struct SpelledWord {
  std::string word;           // without its quotes
  std::string_view spelling;  // in the text that was split
};

enum class Quoting {
  shell,
  // A backslash stays unless it comes before a quote or a space (-Isrc\kernels), and so do the quotes of -DSEP=','.
  build_options,
};

// These throw BadInput on an open quote.
std::vector<SpelledWord> split_spelled(std::string_view text, Quoting quoting);
Argv split_words(std::string_view text);

// For a POSIX shell, and for people to copy. split_words() undoes it.
std::string shell_quote(const Argv& words);

}  // namespace clshrink
