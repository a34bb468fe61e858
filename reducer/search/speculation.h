// A search, and the turns that it may take. Spare jobs build the likeliest of those before the answers are in.
#pragma once

#include <memory>

#include "reducer/search/search.h"

namespace clshrink {

class Lookahead {
 public:
  explicit Lookahead(Search search) : now_(std::make_unique<Turn>(Turn{std::move(search)})) {}

  const passes::Kernel& best() const { return now_->search.best(); }

  // As for a search. Guesses change neither of these.
  const std::optional<Candidate>& propose();
  void record(Answer answer);

  // The likeliest candidate that has been neither proposed nor guessed, if it is likely enough. Valid until record().
  const Candidate* guess();

 private:
  struct Turn {
    Search search;
    std::optional<Candidate> candidate;
    bool is_known = false;  // the search has been asked for the candidate
    std::unique_ptr<Turn> after_gain, after_miss;

    const std::optional<Candidate>& propose();
    std::unique_ptr<Turn>& after(Answer answer) { return answer == Answer::same_failure ? after_gain : after_miss; }
  };
  struct Branch {
    Turn* turn = nullptr;
    Answer answer = Answer::builds;
    double chance = 0;
  };

  static Branch likeliest_new_branch(Turn& turn, double chance);

  std::unique_ptr<Turn> now_;
};

}  // namespace clshrink
