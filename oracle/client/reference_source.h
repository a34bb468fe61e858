// Makes Oclgrind compile what the device does, and finds the lines that it speaks of.
#pragma once

#include "oracle/oclgrind.h"

namespace clshrink::oracle {

// The names in a source that a device may define otherwise than Oclgrind does.
std::vector<std::string> macros_that_matter(const std::string& source);

// Directives to put before the source.
std::string definitions_of(const std::map<std::string, std::optional<std::string>>& macros);

// What -cl-single-precision-constant does, which Oclgrind ignores: 0.1 becomes 0.1f.
std::string with_single_precision_constants(const std::string& text);

// The lines of a source, by the file and line that its #line directives give them.
class SourceLines {
 public:
  SourceLines(std::string_view source, std::string name);

  // "at line 3 of blur.cl and line 7 of common.h"
  std::string in_words(const std::vector<plugin::Place>& places) const;
  // A line for each place: "blur.cl:3: out[0] = x;"
  std::string quote(const std::vector<plugin::Place>& places) const;
  // Where those lines end in the source. A header may be included more than once.
  std::vector<std::size_t> ends_of(const plugin::Place& place) const;

 private:
  std::string name_of(const plugin::Place& place) const;

  std::string_view source_;
  std::string name_;
  std::multimap<plugin::Place, std::string_view> lines_;
};

}  // namespace clshrink::oracle
