// Drives the search on a real compiler, and sees to it that only what really fails is saved.
#pragma once

#include <memory>

#include "reducer/failure/tester.h"
#include "reducer/reduction/prepare.h"
#include "reducer/reduction/reduce.h"
#include "reducer/reduction/stop_rule.h"
#include "reducer/result/result_folder.h"
#include "reducer/search/search.h"

namespace clshrink {

class Reducer {
 public:
  // Prepares the input, and saves it as the first result.
  Reducer(ResultFolder& folder, const Input& input, Baseline baseline, BuildPool& pool, Journal& journal,
          ParserClient& passes, Progress progress, const std::stop_token& stop);

  // Reduces a failure with a hot spot to a repeated unit. False if it has none, or no unit shows it. After `hurry`, the
  // unit gets no smaller.
  bool search_blow_up(const std::stop_token& hurry, const std::stop_token& stop);

  bool was_hurried() const { return was_hurried_; }

  // Until the kernel is minimal, or if `is_quick` until no cut is worth a build; then it trims the options. Throws
  // Interrupted at a stop, and finish() may follow even then.
  void search(bool is_quick, const std::stop_token& stop);

  // After a stop, it lays the best kernel out, confirms it in a new process and saves it.
  void finish(Result::Status status, const std::stop_token& stop);

 private:
  const Baseline& baseline() const { return tester_.baseline(); }
  const Failure& failure() const { return tester_.failure(); }
  void start_search();
  bool try_next(const std::stop_token& stop);
  bool add_last_controls(const std::stop_token& stop);
  void account(const Candidate& candidate, const Trial& trial, const std::string& text);
  void watch_for_flakiness(double chance, bool failed, const std::stop_token& stop);
  void take_success(const oracle::Verdict& verdict, const std::stop_token& stop);
  bool checkpoint(const std::optional<oracle::Verdict>& cold_verdict, const std::stop_token& stop);
  void step_back(const std::stop_token& stop);

  bool finish_search(const std::stop_token& stop);
  void choose_quick_launch(const oracle::LaunchData& launch, const std::stop_token& stop);
  void save_smallest_launch(const oracle::LaunchData& launch, const std::stop_token& stop);

  void save(const passes::Kernel& kernel, const std::string& text, oracle::Verdict verdict,
            std::optional<GrowthLaw> law = {});
  bool save_if_it_fails(const passes::Kernel& kernel, const std::stop_token& stop);
  void report(const std::string& activity, std::size_t tokens = 0);

  ResultFolder& folder_;
  BuildPool& pool_;
  Journal& journal_;
  ParserClient& passes_;
  Progress progress_;
  FailureTester tester_;

  std::unique_ptr<TolerantParser> tolerant_parser_;
  std::optional<Search> search_;
  std::vector<passes::Kernel> confirmed_;  // to step back to; the last is the one that is saved
  passes::Preparation preparation_ = passes::Preparation::expanded;
  bool is_quick_ = false, checks_every_success_ = false, was_hurried_ = false;
  bool is_laid_out_ = false;  // the best kernel is saved in its final form
  bool has_seen_sweep_ = false;
  int unconfirmed_successes_ = 0, flakiness_score_ = 0;
  int candidates_ = 0, misses_ = 0, steps_back_ = 0;
  StopRule stop_rule_;
  std::string activity_ = "prepared";  // the last that was reported
};

}  // namespace clshrink
