// A search, and the branches that it may take. Spare slots build the likeliest of those before the answers are in.
#pragma once

#include <memory>

#include "reducer/search/search.h"

namespace clshrink {

class Speculation {
 public:
  explicit Speculation(Search search) : now_(std::make_unique<Node>(Node{std::move(search)})) {}

  const passes::Kernel& best() const { return now_->search.best(); }

  // As for a search. Guesses change neither of these.
  const std::optional<Candidate>& propose();
  void record(TestResult answer);

  // The likeliest candidate that has been neither proposed nor guessed, if it is likely enough. Valid until record().
  const Candidate* guess();

 private:
  struct Node {
    Search search;
    std::optional<Candidate> candidate;
    bool is_known = false;  // the search has been asked for the candidate
    std::unique_ptr<Node> after_success, after_miss;

    const std::optional<Candidate>& propose();
    std::unique_ptr<Node>& after(TestResult answer) {
      return answer == TestResult::same_failure ? after_success : after_miss;
    }
  };
  struct Branch {
    Node* node = nullptr;
    TestResult answer = TestResult::builds;
    double chance = 0;
  };

  static Branch likeliest_new_branch(Node& node, double chance);

  std::unique_ptr<Node> now_;
};

}  // namespace clshrink
