// Chooses what to build next. It starts no process: the caller builds each candidate, and says how it went.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <unordered_set>

#include "reducer/search/candidate.h"

namespace clshrink {

struct Survey;
using Surveyor = std::function<Survey(const passes::Kernel&, passes::Grain)>;

// What the passes say of one kernel.
struct Survey {
  passes::Analysis analysis;
  Inspector inspector;  // for the candidates that are made from it
  Surveyor next;        // for what the search makes of it
};

enum class Answer : std::uint8_t { same_failure, other_failure, builds };

// A copy goes on by itself.
class Search {
 public:
  struct Settings {
    std::string hints;             // the compiler's words
    bool threshold = false;        // the failure comes from the amount of code, not from one construct
    bool tries_long_shots = true;  // until the first gain
  };

  Search(passes::Kernel kernel, Surveyor surveyor, Settings settings);

  const passes::Kernel& best() const { return best_; }

  // A valid candidate that is smaller than the best, and new. Nothing when none is worth a build.
  std::optional<Candidate> propose();

  // Its chance, corrected by how its pass has fared.
  double prospect(const Candidate& candidate) const { return fragility_.correct(candidate.pass, candidate.chance); }

  // How the candidate that was just proposed went. With the same failure, it is the new best.
  void record(const Candidate& candidate, Answer answer);

 private:
  void survey();
  std::optional<Candidate> propose_long_shot();
  void weigh_options();
  bool spends_too_much(std::span<const passes::Loss> losses, long gain, double all_work) const;
  Outlook outlook() const { return {best_, survey_->analysis, *odds_, fragility_}; }
  Batch choose(const std::unordered_set<const Option*>& left_out) const;
  std::optional<Candidate> propose_at_this_grain();
  bool learn_from(const Option& culprit);

  passes::Kernel best_;
  Surveyor surveyor_;
  Settings settings_;
  Evidence evidence_;
  Fragility fragility_;
  double extravagance_;  // the share of the work that a cut may remove, over its share of the tokens
  double tokens_at_fresh_start_;

  bool is_polishing_ = false;  // cuts that save no token, such as a lower count, may spend what is left
  passes::Grain least_grain_ = passes::Grain::declarations;

  std::shared_ptr<const Survey> survey_;  // of the best
  passes::Grain grain_ = passes::Grain::declarations;
  std::optional<Odds> odds_;
  std::vector<Option> options_;

  std::unordered_set<std::uint64_t> built_;    // fingerprints
  std::unordered_set<std::uint64_t> invalid_;  // options that did not parse, here or in an earlier kernel
  std::unordered_set<std::uint64_t> spent_;    // options that have nothing more to give for the best
  std::unordered_map<std::uint64_t, std::vector<passes::Loss>> known_losses_;  // of options, with what they leave idle
  bool has_stale_invalids_ = false;
};

}  // namespace clshrink
