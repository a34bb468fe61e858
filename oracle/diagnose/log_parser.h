// Reads a compiler's log: which line decides, and what kind of failure it tells of.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/verdict.h"

namespace clshrink::oracle {

struct LogLine {
  Outcome outcome = Outcome::internal_error;
  std::string line;
};

struct ParsedLog {
  std::optional<LogLine> fatal;      // the compiler gave up: an assertion, a back-end error, no memory
  std::optional<LogLine> reason;     // what led to `fatal`, where that line is the same for many bugs
  std::optional<LogLine> death;      // it, or a process that it started, has crashed
  std::optional<LogLine> complaint;  // the most telling of its other errors
  std::optional<LogLine> remark;     // failing that, the first line that is not routine
  std::string last_words;            // before `death`, or at the end
  std::vector<std::string> stack;
  std::string running_pass;  // by LLVM's account of a crash
  bool admits_bug = false;   // it tells of a fault, an assertion or an internal error, in so many words
  bool was_killed = false;   // it tells of a signal from outside
  bool disk_full = false;
};

// Lines that only repeat the kernel's `source`, and warnings, count for nothing.
ParsedLog read_log(std::string_view log, std::string_view source);

// What stays of a compiler's message while the kernel `source` shrinks: its words, and the operation or symbol that
// it blames. Addresses, paths, numbers, operands and the kernel's own names go.
std::string normalise_message(std::string_view message, std::string_view source);

}  // namespace clshrink::oracle
