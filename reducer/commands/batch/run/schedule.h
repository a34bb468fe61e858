// Whose turn is next, and for how long. It starts no process and reads no clock.
#pragma once

#include <set>

#include "reducer/commands/batch/batch.h"

namespace clshrink::batch {

// Within one pass over the entries, in the order in which they are served.
enum class Rank : std::uint8_t {
  check,
  smallest,  // of its signature
  unknown,   // a memory or time failure, or a check that was cut short: each may be a finding of its own
  repeat,    // of a failure that a smaller kernel shows too
};

struct WorkItem {
  std::size_t entry = 0;
  int round = 0;  // how many turns the entry has used up in this run
  Rank rank = Rank::check;
  std::optional<Seconds> slice;
  Bytes memory;  // kept free for it
  bool is_check = true;
  bool is_capped = false;  // `memory` is less than a build would get by itself
  bool is_retry = false;   // its target is paused
  VersionTable versions;   // of the entry's compiler, for its report
};

struct Resources {
  unsigned slots = 1;
  std::optional<Bytes> memory;  // none where Slurm hands it out
  std::optional<Time> deadline;
};

class Schedule {
 public:
  Schedule(Batch& batch, const Resources& resources);

  // Nothing if the next turn has to wait: for memory, for the checks, or for a target that is paused.
  std::optional<WorkItem> next(Time now);
  // Every turn ends in one of these two ways. A turn that is lost too often has its entry set aside.
  void finish(const WorkItem& turn, Record record, Time now);
  void put_back(const WorkItem& turn, bool was_lost);

  bool is_done() const { return unfinished_ == 0; }
  bool is_over(Time now) const { return resources_.deadline && now >= *resources_.deadline; }
  const Resources& resources() const { return resources_; }

  // One line for each target that has stopped answering, or never did.
  std::vector<std::string> outages() const;
  bool has_unusable_target() const;

 private:
  struct Place {
    int round = 0;
    Rank rank = Rank::check;
    Seconds spent{};
    std::size_t target = 0;  // checks go target by target, since a slot takes a second to change to another
    std::size_t bytes = 0, entry = 0;
    auto operator<=>(const Place&) const = default;
  };
  struct Health {
    bool has_answered = false;
    std::string outage;
    Time retry;
    Seconds patience{};
    std::vector<Place> parked;
  };

  void enqueue(std::size_t entry, int round, Rank rank);
  void rank_failures();
  void release(const WorkItem& turn);
  bool count_failure(std::size_t entry, const std::string& reason);
  void set_aside(std::size_t entry, const std::string& reason);
  void note_outage(const WorkItem& turn, const Record& record, Time now);
  bool park_first(Time now);
  WorkItem turn_for(const Place& place, Time now) const;
  std::optional<Seconds> slice_for(const WorkItem& turn, Time now) const;
  Health& health_of(std::size_t entry) { return health_[batch_.entries[entry].settings->target]; }

  Batch& batch_;
  Resources resources_;
  std::set<Place> waiting_;
  std::vector<std::size_t> unranked_;
  std::set<std::pair<std::string, oracle::Signature>> known_failures_;  // target and signature
  std::map<std::pair<int, Rank>, std::size_t> peers_;                   // waiting or running
  std::map<std::string, Health> health_;
  std::map<std::string_view, std::size_t> target_numbers_;
  std::map<std::size_t, int> strikes_;
  std::size_t unfinished_ = 0, running_ = 0, running_checks_ = 0;
  std::uint64_t reserved_memory_ = 0;
  Seconds longest_check_{};  // of those that came to a verdict
};

// When the local clock next shows `text`, such as "07:00". Throws BadInput.
Time next_time_of_day(const std::string& text, Clock::time_point now);

}  // namespace clshrink::batch
