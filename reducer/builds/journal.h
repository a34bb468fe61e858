// Every build of a reduction goes through here, and its verdict to disk. A run that is started again makes the same
// choices, and gets their verdicts from the journal: that is all there is to resuming.
#pragma once

#include <deque>
#include <map>

#include "reducer/builds/build_pool.h"
#include "reducer/storage/files.h"

namespace clshrink {

class Journal {
 public:
  using Compiler = std::function<oracle::Verdict(const oracle::Build&, const std::stop_token&, const Speculator&)>;

  Journal(const std::filesystem::path& file, Compiler compiler, unsigned jobs = 1);

  // The search's choices depend on the jobs. So while an earlier run's builds are replayed, these are that run's.
  unsigned jobs() const;
  void set_jobs(unsigned jobs) { jobs_ = jobs; }

  // The same build, asked for again, is built again: that is how a failure is confirmed.
  oracle::Verdict build(const oracle::Build& build, const std::stop_token& stop, const Speculator& guess = {});

  // Over all runs.
  int builds() const { return builds_; }
  Seconds compiler_time() const { return compiler_time_; }

  // Whether the last verdict came from an earlier run.
  bool is_replaying() const { return replaying_; }

 private:
  Compiler compiler_;
  OpenFile file_;
  std::map<std::string, std::deque<oracle::Verdict>> unreplayed_;
  std::deque<unsigned> earlier_jobs_;  // for each build that is still to be replayed
  unsigned jobs_;
  int builds_ = 0;
  Seconds compiler_time_{};
  bool replaying_ = false;
};

}  // namespace clshrink
