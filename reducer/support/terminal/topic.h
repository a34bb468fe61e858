// What a command has found, in words.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "oracle/base/text.h"

namespace clshrink {

// An anonymous report shows `what`, so all that is the user's own goes in `where`.
struct Remark {
  std::string what, where;

  std::string in_full() const { return where.empty() ? what : what + " (" + where + ')'; }
};

struct Topic {
  std::string heading;
  std::vector<std::string> lines;  // one that starts with spaces is code, or a row of a table
};

// For the terminal.
inline std::string to_string(const std::vector<Topic>& topics) {
  std::string text;
  for (const auto& [heading, lines] : topics)
    text += printable(fmt::format("\n{}\n  {}\n", heading, fmt::join(lines, "\n  ")));
  return text;
}

}  // namespace clshrink
