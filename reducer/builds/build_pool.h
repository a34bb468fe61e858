// The jobs of a reduction. While the build that it needs is running, the other jobs build what it may need next.
// That changes when a verdict comes, and never which: the reduction goes the way that it would with one job.
#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <span>
#include <thread>

#include "oracle/oracle.h"

namespace clshrink {

// A build that may be needed soon, and another at each call. Nothing when no more is worth starting.
using Guess = std::function<std::optional<oracle::Build>()>;

Guess guess_of(oracle::Build build, int times = 1);

class Builders {
 public:
  // Different jobs are used at once, each by one thread at a time.
  using Compiler = std::function<oracle::Verdict(unsigned job, const oracle::Build&, const std::stop_token&)>;

  Builders(unsigned jobs, Compiler compiler) : compiler_(std::move(compiler)), jobs_(jobs), most_jobs_(jobs) {}

  // An idle job may keep a driver, and its memory, so the others are left alone.
  void use_at_most(unsigned jobs) { most_jobs_ = jobs; }

  // A build that was guessed is not started again. Each verdict is given out once. Throws what the compiler does.
  oracle::Verdict build(const oracle::Build& build, const std::stop_token& stop, const Guess& guess = {});

  // Ends what is still being built, so that the next build has the machine to itself.
  void drop_guesses() { runs_.clear(); }

  // Builds that were started and never asked for.
  int unused() const { return started_ - used_; }

 private:
  struct Job {
    bool is_busy = false;
    bool is_warm = false;  // its driver has most likely survived its last build
  };
  struct Run {
    oracle::Build build;
    std::future<oracle::Verdict> verdict;
    bool has_ended = false;
    std::jthread thread;
  };

  std::span<Job> usable_jobs() { return std::span(jobs_).first(most_jobs_); }
  bool has_idle_job();
  std::list<Run>::iterator find(const oracle::Build& build);
  std::list<Run>::iterator start(oracle::Build build);
  void forget_old_guesses(const Run& needed);

  Compiler compiler_;
  std::mutex mutex_;
  std::condition_variable_any ended_;
  std::vector<Job> jobs_;
  unsigned most_jobs_;
  int started_ = 0, used_ = 0;
  std::list<Run> runs_;  // last, so that their threads are stopped first
};

}  // namespace clshrink
