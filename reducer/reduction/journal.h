// Every build of a reduction goes through here, and its verdict to disk. A run that is started again makes the same
// choices, and gets their verdicts from the journal: that is all there is to resuming.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "oracle/oracle.h"
#include "reducer/files.h"

namespace clshrink {

// Builds on the compiler of one job slot. Different slots may be used at once.
using Compiler = std::function<oracle::Verdict(unsigned slot, const oracle::Build&, const std::stop_token&)>;

class Journal {
 public:
  Journal(const std::filesystem::path& file, Compiler compiler);

  // The same build, asked for again, is built again: that is how a failure is confirmed.
  oracle::Verdict build(const oracle::Build& build, const std::stop_token& stop, unsigned slot = 0);

  // Over all runs.
  int builds() const;
  oracle::Seconds compiler_time() const;

  // Whether the last verdict came from an earlier run.
  bool is_replaying() const;

 private:
  struct Entry {
    std::vector<oracle::Verdict> recorded;
    std::size_t replayed = 0;
  };

  Compiler compiler_;
  OpenFile file_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  int builds_ = 0;
  oracle::Seconds compiler_time_{};
  bool replaying_ = false;
};

}  // namespace clshrink
