// Chooses what to build next. It starts no process: the caller builds each candidate, and says how it went.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <unordered_set>

#include "reducer/search/candidate.h"

namespace clshrink {

struct Analysed;
using Analyser = std::function<Analysed(const passes::Kernel&, passes::Granularity)>;

// What the passes say of one kernel.
struct Analysed {
  passes::Analysis analysis;
  Validator validator;  // for the candidates that are made from it
  Analyser next;        // for what the search makes of it
};

enum class TestResult : std::uint8_t { same_failure, other_failure, builds };

// A copy goes on by itself.
class Search {
 public:
  struct Settings {
    std::string hints;         // the compiler's words
    bool threshold = false;    // the failure comes from the amount of code, not from one construct
    bool tries_probes = true;  // until the first success
  };

  Search(passes::Kernel kernel, Analyser analyser, Settings settings);

  const passes::Kernel& best() const { return best_; }

  // A valid candidate that is smaller than the best, and new. Nothing when none is worth a build.
  std::optional<Candidate> propose();

  // Its chance, corrected by how its pass has fared.
  double success_probability(const Candidate& candidate) const {
    return calibration_.correct(candidate.pass, candidate.chance);
  }

  // How the candidate that was just proposed went. With the same failure, it is the new best.
  void record(const Candidate& candidate, TestResult answer);

 private:
  void analyse();
  std::optional<Candidate> propose_probe();
  void weigh_options();
  bool spends_too_much(std::span<const passes::TouchedToken> losses, long gain, double all_work) const;
  SearchContext context() const { return {best_, analysed_->analysis, *model_, calibration_}; }
  ChangeSet choose(const std::unordered_set<const ScoredChange*>& left_out) const;
  std::optional<Candidate> propose_group();
  bool learn_from(const ScoredChange& culprit);

  passes::Kernel best_;
  Analyser analyser_;
  Settings settings_;
  Evidence evidence_;
  PassCalibration calibration_;
  double max_cost_ratio_;  // the share of the work that a cut may remove, over its share of the tokens
  double tokens_at_fresh_start_;

  bool lowers_numbers_ = false;  // cuts that save no token, such as a lower count, may spend what is left
  passes::Granularity min_granularity_ = passes::Granularity::declarations;

  std::shared_ptr<const Analysed> analysed_;  // of the best
  passes::Granularity granularity_ = passes::Granularity::declarations;
  std::optional<SuccessModel> model_;
  std::vector<ScoredChange> options_;

  std::unordered_set<std::uint64_t> built_;    // fingerprints
  std::unordered_set<std::uint64_t> invalid_;  // options that did not parse, here or in an earlier kernel
  std::unordered_set<std::uint64_t> spent_;    // options that have nothing more to give for the best
  std::unordered_map<std::uint64_t, std::vector<passes::TouchedToken>>
      known_losses_;  // of options, with what they leaves for the optimiser to drop
  bool has_stale_invalids_ = false;
};

}  // namespace clshrink
