// A profile in plain words. What was measured is kept apart from what was estimated.
#pragma once

#include <string>
#include <vector>

#include "reducer/commands/profile/path.h"
#include "reducer/engine/problem/problem.h"
#include "reducer/support/terminal/topic.h"

namespace clshrink {

class ProfileWords {
 public:
  ProfileWords(const CostProfile& profile, const Problem& problem) : profile_(profile), problem_(problem) {}

  // What the input and an empty kernel cost.
  std::string cost() const;
  // Where in the compiler that goes. Empty if the build was not sampled.
  std::string stages() const;

  // For each culprit a sentence, its path, and the builds that prove it.
  std::vector<std::string> cause() const;
  // The same for a vendor, with no path. Only what a build has proved is told.
  std::vector<Remark> remarks() const;

  std::string headline(const Culprit& culprit) const { return headline(culprit, Naming::named); }
  // "with fractal() out of line"
  std::string change(const Probe& probe) const { return change(probe, Naming::named); }
  // "blur()", "the loop in blur()", "table"
  static std::string label(const PathStep& step);

 private:
  enum class Naming : bool { named, nameless };

  std::string headline(const Culprit& culprit, Naming naming) const;
  std::string place_in_words(const Culprit& culprit, std::size_t place, Naming naming) const;
  std::string change(const Probe& probe, Naming naming) const;
  std::vector<std::string> proofs(const Culprit& culprit, Naming naming) const;
  std::vector<std::string> path_table(const Culprit& culprit) const;
  std::string kernels(const Indices& kernels, Naming naming) const;
  std::string subject(std::size_t place, Naming naming) const;
  std::string outside_kernels() const;

  const CostProfile& profile_;
  const Problem& problem_;
};

// "over 1.1 GB, 30 s"
std::string cost_in_words(const Cost& cost, bool was_stopped);
// "230", "1,025", "3.1 million"
std::string amount_in_words(double amount);

}  // namespace clshrink
