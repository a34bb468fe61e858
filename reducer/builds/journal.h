// The verdicts of earlier runs. A command that is started again makes the same choices, and finds their verdicts here:
// that is all there is to resuming. The other commands on the same folder find them too.
#pragma once

#include <list>
#include <map>

#include "oracle/oracle.h"
#include "reducer/storage/files.h"

namespace clshrink {

class Journal {
 public:
  struct Entry {
    oracle::Verdict verdict;
    std::string build;   // a digest of the kernel, the options and the limits
    std::string kernel;  // the same without the limits
    std::string command = "reduce";
    std::string compiler;  // its fingerprint; empty if that was not recorded
    unsigned jobs = 1;
    bool profiled = true;
  };

  // Verdicts hold only for the compiler that gave them, so those of any other than `compiler` are left out.
  Journal(const std::filesystem::path& file, std::string command, std::string compiler);

  // An earlier run's verdict on this build, which may have had other limits. Null if there is none.
  const Entry* find(const oracle::Build& build) const;
  // Each verdict is given out once, since a build that is asked for again is meant to confirm the first.
  std::optional<oracle::Verdict> take(const oracle::Build& build);
  // Gives the verdict as a later run will read it, so that both runs derive the same limits from its cost.
  oracle::Verdict add(const oracle::Build& build, oracle::Verdict verdict, unsigned jobs);

  // The jobs that the earlier run had at this point, as long as its builds are being replayed.
  std::optional<unsigned> earlier_jobs() const;

  // Of this command, over all its runs.
  int builds() const { return builds_; }
  Seconds compiler_time() const { return compiler_time_; }

 private:
  OpenFile file_;
  std::string command_, compiler_;
  std::list<Entry> unused_;
  bool is_replaying_ = true;
  int builds_ = 0;
  Seconds compiler_time_{};
};

}  // namespace clshrink
