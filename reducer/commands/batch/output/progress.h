// Keeps the terminal, summary.json and the page current while a batch runs.
#pragma once

#include "reducer/commands/batch/run/schedule.h"
#include "reducer/support/terminal/status_line.h"

namespace clshrink::batch {

class ProgressReporter {
 public:
  ProgressReporter(const Batch& batch, const Schedule& schedule, unsigned jobs)
      : batch_(batch), schedule_(schedule), jobs_(jobs) {}

  // It does its work only now and then, so that a large batch does not spend its time on being looked at.
  void tick();

  // Writes the files for the last time, and returns the text for the terminal.
  std::string close();

 private:
  struct Tally {
    std::size_t unchecked = 0, failing = 0, reduced = 0;
    Seconds work_done{};
    std::optional<Seconds> work_left;  // for one job
  };

  Tally tally() const;
  double pace(const Tally& tally) const;
  std::string status(const Tally& tally) const;
  void write(const nlohmann::json& summary) const;

  const Batch& batch_;
  const Schedule& schedule_;
  unsigned jobs_;
  Time start_ = Clock::now();
  Seconds work_before_ = tally().work_done;
  StatusLine line_;
  Time next_status_, next_page_;
  std::vector<std::string> outages_;
  std::set<std::string> announced_;
  std::size_t findings_ = 0, reduced_ = 0;
};

}  // namespace clshrink::batch
