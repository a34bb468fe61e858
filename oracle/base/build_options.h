// The options of clBuildProgram. This is the one place that parses them.
#pragma once

#include <functional>

#include "oracle/base/shell_words.h"

namespace clshrink {

struct BuildOption {
  enum class Kind { other, define, undefine, include_folder, forced_header };

  Kind kind = Kind::other;
  std::string value;  // "N=4" for -DN=4 and for -D N=4; the whole word for any other kind
  Argv words;         // as a command line gets it
  std::string text;   // as a driver gets it, with its quotes, and any unusual white space around it

  bool names_headers() const { return kind == Kind::include_folder || kind == Kind::forced_header; }
  bool is_about_a_macro() const { return kind == Kind::define || kind == Kind::undefine; }
  bool operator==(const BuildOption& other) const { return kind == other.kind && value == other.value; }
};
using BuildOptions = std::vector<BuildOption>;

// A string that a program gave its driver. to_string() gives it back unchanged.
BuildOptions parse_options(std::string_view text);

// The same for a string that a user typed, where quoting that only a shell knows is put as drivers know it.
// Throws BadInput on an open quote.
BuildOptions parse_typed_options(std::string_view text);

BuildOptions options_from(const Argv& words);

std::string to_string(const BuildOptions& options);
Argv words_of(const BuildOptions& options);

// What a target gets: with the headers pasted in, -I and -include have done their work.
BuildOptions without_headers(BuildOptions options);

// With `changed(path)` for the path of each -I and -include.
BuildOptions with_header_paths(BuildOptions options, const std::function<std::string(const std::string&)>& changed);

BuildOptions operator+(BuildOptions options, const BuildOptions& more);

// The -D and -U options as directives, in the same order.
std::string macro_directives(const BuildOptions& options);

}  // namespace clshrink
