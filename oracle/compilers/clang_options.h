// The options of Clang's driver and front end, from its own table. They include most of GCC's.
#pragma once

#include <optional>
#include <string_view>

namespace clshrink::oracle {

struct ClangOption {
  std::string_view spelling;  // with which the word begins
  std::string_view id;        // the same for all spellings, such as "I" for --include-directory
  unsigned values = 0;        // the words after this one that belong to it
};

// Nothing if Clang does not know the word.
std::optional<ClangOption> clang_option(std::string_view word);

}  // namespace clshrink::oracle
