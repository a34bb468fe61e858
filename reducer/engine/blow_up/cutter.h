// Cuts a kernel with the ordinary search, at a size where builds are quick.
#pragma once

#include <set>

#include "reducer/engine/blow_up/meter.h"
#include "reducer/engine/search/search.h"

namespace clshrink {

class ScaledCutter {
 public:
  struct Terms {
    // What a kernel needs at the size of the start. A cut is paid for by a higher count.
    double least_score = 0;
    // The input's steep pass does not show at that size, so a cut must also leave the start's build much as it is.
    bool compares_with_start = false;
    std::set<passes::Index> needed;  // the ids of tokens that must stay
    unsigned seed = 0;
  };
  // `refused` has the fingerprints of the kernels that were built and not taken, also by earlier cutters.
  ScaledCutter(Measured start, Terms terms, std::set<std::uint64_t>& refused, Meter& meter, Reduction& reduction);

  // The start, and each gain since.
  const std::vector<Measured>& path() const { return path_; }
  const Measured& best() const { return path_.back(); }

  // The best, less what makes no difference to its code. That takes no build, so it cannot be saved as it is.
  Measured tidy_best() const;

  // Tries one candidate, and gives its build, which is empty if it took none. Null once the search has stalled.
  const Measured* step();

  // The best has proved good at full size, which has told its true `score`, and is the start from here on.
  void go_on(double score, double least_score);

 private:
  std::optional<Scaled> scaled_for(const passes::Kernel& kernel) const;
  double score_needed_by(const passes::Kernel& kernel) const;
  bool is_like_start(const Measured& measured);
  bool is_taken(const Measured& measured);
  void measure_round(const Candidate& first);
  bool has_stalled() const;

  std::set<std::uint64_t>& refused_;
  Meter& meter_;
  Reduction& reduction_;
  std::vector<Measured> path_;
  Terms terms_;
  Seconds effort_;  // that a build should take
  Search search_;
  std::map<std::uint64_t, Measured> measured_;  // of this round, by fingerprint
  std::optional<Measured> start_again_;         // shows how much two builds of one kernel differ
  std::vector<std::size_t> sizes_;              // of the best, after each candidate that was built
};

}  // namespace clshrink
