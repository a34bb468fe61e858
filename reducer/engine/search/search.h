// Chooses what to build next. It starts no process: the caller builds each candidate, and says how it went.
//
// Candidates come in rounds. Those of a round are made from one kernel and before any answer, so they can be built at
// once. The winners are merged, and the next round checks the merge and already builds on it. docs/search.md has more.
#pragma once

#include <deque>

#include "reducer/engine/search/proposers.h"

namespace clshrink {

class Search {
 public:
  struct Settings {
    std::string hints;     // the compiler's words
    bool by_cost = false;  // the failure comes from the amount of code, not from one construct
    bool tries_probes = true;
    bool is_quick = false;  // it goes through the phases once, and has no sweep
    Tuning tuning;
  };

  Search(passes::Kernel kernel, Analyser analyser, Settings settings);
  Search(const Search&) = delete;  // its parts refer to each other
  Search& operator=(const Search&) = delete;

  // The smallest success so far.
  const passes::Kernel& best() const { return best_; }

  // The candidate whose answer is needed next, or null at the end. If it opens a round, that has up to `width`.
  // It is valid until the next call.
  const Candidate* propose(unsigned width = 1);
  // The round's next candidate that has been neither proposed nor foreseen, or null. This changes no later choice.
  const Candidate* foresee();
  // The answer for the proposed candidate. False if the rest of its round no longer matters.
  bool record(bool is_success);

  // How many rounds have been opened.
  std::size_t rounds() const { return rounds_; }

  // Whether the good result is there, and what follows is mostly the proof that it is minimal.
  bool is_sweeping() const { return has_swept_; }

 private:
  struct Round {
    unsigned width = 1;
    Proposer proposer;
    std::deque<Candidate> candidates;
    std::vector<bool> answers;
    std::size_t foreseen = 0;
    bool starts_with_merge = false;

    const Candidate* at(std::size_t index);
  };

  bool has_missed(const Candidate& candidate) const { return missed_.contains(fingerprint(candidate.kernel)); }
  bool is_round_moot() const;
  void start_phases();
  void end_phase();
  void analyse(const passes::Kernel& kernel);
  void open_round(unsigned width);
  Proposer new_proposer(unsigned width);
  void close_round();
  void merge(std::vector<const Candidate*> winners);

  passes::Kernel best_;
  Analyser analyser_;
  Settings settings_;

  std::size_t phase_ = 0, rounds_ = 0;
  bool has_swept_ = false;
  passes::Size size_at_start_;
  std::optional<GroupMemory> memory_;
  std::unordered_set<std::uint64_t> missed_;  // fingerprints
  std::unordered_set<std::uint64_t> swept_;   // steps that have been tried alone

  std::optional<Analysed> base_;  // the best, or a merge
  passes::Granularity granularity_ = passes::Granularity::declarations;
  Proposer sweep_;  // it lasts over the rounds of one base
  std::optional<Round> round_;

  std::optional<Candidate> merge_;  // for the next round
  std::size_t merged_ = 0, max_merged_ = UINT32_MAX;
};

}  // namespace clshrink
