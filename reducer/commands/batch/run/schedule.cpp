#include "reducer/commands/batch/run/schedule.h"
#include "oracle/base/errors.h"

#include <fmt/format.h>

#include <re2/re2.h>
#include <algorithm>
#include <cmath>
#include <ctime>
#include <utility>

namespace clshrink::batch {

using State = Record::State;
using namespace std::chrono_literals;

Schedule::Schedule(Batch& batch, const Resources& resources) : batch_(batch), resources_(resources) {
  for (std::size_t entry = 0; entry < batch.records.size(); ++entry) {
    const Record& record = batch.records[entry];
    if (record.state == State::reduced)
      known_failures_.emplace(batch.entries[entry].settings->target, record.signature);
    if (!record.needs_work()) continue;
    ++unfinished_;
    record.state == State::unchecked ? enqueue(entry, 0, Rank::check) : unranked_.push_back(entry);
  }
}

void Schedule::enqueue(std::size_t entry, int round, Rank rank) {
  const Record& record = batch_.records[entry];
  const std::size_t target =
      target_numbers_.try_emplace(batch_.entries[entry].settings->target, target_numbers_.size()).first->second;
  // Entries of Rank::unknown are ordered by the time already spent on them, so a resumed batch starts with those that
  // have had the least.
  waiting_.insert({round, rank, rank == Rank::unknown ? record.spent : Seconds(), rank == Rank::check ? target : 0,
                   record.bytes, entry});
  ++peers_[{round, rank}];
}

void Schedule::rank_failures() {
  std::ranges::sort(unranked_, {}, [&](std::size_t entry) { return std::pair(batch_.records[entry].bytes, entry); });
  for (const std::size_t entry : std::exchange(unranked_, {})) {
    const Record& record = batch_.records[entry];
    const bool is_new = known_failures_.emplace(batch_.entries[entry].settings->target, record.signature).second;
    enqueue(entry, 0, is_new ? Rank::smallest : record.signature.is_specific() ? Rank::repeat : Rank::unknown);
  }
}

// Removes the first entry from the queue if its target does not answer.
bool Schedule::park_first(Time now) {
  if (waiting_.empty()) return false;
  const Place first = *waiting_.begin();
  Health& health = health_of(first.entry);
  if (health.outage.empty() || (health.has_answered && now >= health.retry)) return false;
  waiting_.erase(waiting_.begin());
  if (health.has_answered) {
    health.parked.push_back(first);
  } else {
    --peers_[{first.round, first.rank}];
    set_aside(first.entry, "its target is unusable: " + health.outage);
  }
  return true;
}

std::optional<WorkItem> Schedule::next(Time now) {
  if (is_over(now)) return std::nullopt;
  for (auto& [target, health] : health_) {
    if (health.outage.empty() || now >= health.retry)
      for (const Place& place : std::exchange(health.parked, {})) waiting_.insert(place);
  }
  while (park_first(now)) continue;
  if (waiting_.empty() || waiting_.begin()->rank != Rank::check) {
    if (running_checks_ > 0) return std::nullopt;
    rank_failures();
    while (park_first(now)) continue;
  }
  if (waiting_.empty()) return std::nullopt;

  WorkItem turn = turn_for(*waiting_.begin(), now);
  turn.is_retry = !health_of(turn.entry).outage.empty();
  if (running_ > 0 && resources_.memory && reserved_memory_ + turn.memory.count > resources_.memory->count)
    return std::nullopt;
  waiting_.erase(waiting_.begin());
  reserved_memory_ += turn.memory.count;
  ++running_;
  running_checks_ += turn.rank == Rank::check;
  return turn;
}

WorkItem Schedule::turn_for(const Place& place, Time now) const {
  constexpr std::uint64_t gigabyte = 1U << 30;
  const Record& record = batch_.records[place.entry];
  WorkItem turn{
      .entry = place.entry, .round = place.round, .rank = place.rank, .is_check = record.state == State::unchecked};
  turn.slice = slice_for(turn, now);
  if (!turn.is_check) turn.versions = batch_.versions_in(batch_.entries[place.entry].row, record.compiler.name);
  if (!resources_.memory) return turn;

  // A reduction sets its limit from the cost of the input's build.
  std::uint64_t need = gigabyte + 2 * record.cost.memory.count;
  if (turn.is_check)
    need = record.needs_all_memory ? UINT64_MAX : std::max(2 * gigabyte, resources_.memory->count / resources_.slots);
  turn.memory =
      std::min(*resources_.memory, batch_.entries[place.entry].settings->spec.max_memory.value_or(Bytes{need}));
  turn.is_capped = turn.is_check && turn.memory < *resources_.memory;
  return turn;
}

std::optional<Seconds> Schedule::slice_for(const WorkItem& turn, Time now) const {
  if (unfinished_ <= resources_.slots) return std::nullopt;
  // Below this, a reduction would not get past its first builds.
  const Seconds least = 2s + 10 * batch_.records[turn.entry].cost.wall_time;
  if (!resources_.deadline) {
    if (turn.is_check) return std::nullopt;
    return std::max<Seconds>(least, 15min) * std::exp2(turn.round);
  }
  // The time left is split equally among the entries of this round and rank, with one extra share kept for all later
  // entries.
  const Seconds left = *resources_.deadline - now;
  const Seconds share = left * resources_.slots / static_cast<double>(peers_.at({turn.round, turn.rank}) + 1);
  // A check that is cut short is wasted whole, so it is better to finish some than to begin all.
  if (turn.rank == Rank::check)
    return std::max(
        {std::min(share / 2, left / 4), std::min<Seconds>(1min, left / 2), std::min(1.5 * longest_check_, left)});
  return std::min(std::max(share, least * std::exp2(turn.round)), std::max<Seconds>(left / 2, 1s));
}

void Schedule::release(const WorkItem& turn) {
  reserved_memory_ -= turn.memory.count;
  --running_;
  running_checks_ -= turn.rank == Rank::check;
  --peers_[{turn.round, turn.rank}];
}

void Schedule::finish(const WorkItem& turn, Record record, Time now) {
  release(turn);
  if (!record.outage.empty()) return note_outage(turn, record, now);

  const bool outgrew_share = record.needs_all_memory && turn.is_capped;
  const Record& known = batch_.records[turn.entry] = std::move(record);
  strikes_.erase(turn.entry);
  longest_check_ = std::max(longest_check_, known.cost.wall_time);
  if (known.began_healthy) {
    Health& health = health_of(turn.entry);
    health = {.has_answered = true, .parked = std::move(health.parked)};
  }
  if (!known.needs_work()) {
    --unfinished_;
  } else if (turn.is_check && known.state == State::failing) {
    unranked_.push_back(turn.entry);
  } else if (outgrew_share) {
    enqueue(turn.entry, turn.round, turn.rank);
  } else if (turn.rank == Rank::check) {
    enqueue(turn.entry, 0, Rank::unknown);
  } else {
    enqueue(turn.entry, turn.round + 1, turn.rank);
  }
}

void Schedule::note_outage(const WorkItem& turn, const Record& record, Time now) {
  Health& health = health_of(turn.entry);
  health.has_answered |= record.began_healthy;
  if (now >= health.retry) {
    health.patience = std::clamp<Seconds>(2 * health.patience, 1s, 1min);
    health.retry = now + health.patience;
  }
  health.outage = record.outage;
  // A kernel that brings the device down each time must not hold up the night.
  if (record.began_healthy && count_failure(turn.entry, "the target stopped answering at each try: " + record.outage)) {
    health.outage.clear();
    return;
  }
  enqueue(turn.entry, turn.round, turn.rank);
}

void Schedule::put_back(const WorkItem& turn, bool was_lost) {
  release(turn);
  if (was_lost && count_failure(turn.entry, "its task was ended at each try. See the task's log under slurm/.")) return;
  enqueue(turn.entry, turn.round, turn.rank);
}

bool Schedule::count_failure(std::size_t entry, const std::string& reason) {
  constexpr int max_failures = 3;
  if (++strikes_[entry] < max_failures) return false;
  set_aside(entry, reason);
  return true;
}

void Schedule::set_aside(std::size_t entry, const std::string& reason) {
  batch_.records[entry].skip_reason = batch_.records[entry].outage = reason;
  --unfinished_;
}

std::vector<std::string> Schedule::outages() const {
  std::vector<std::string> lines;
  for (const auto& [target, health] : health_) {
    if (health.outage.empty()) continue;
    lines.push_back(health.has_answered ? fmt::format("Paused until {} answers again: {}", target, health.outage)
                                        : fmt::format("Cannot use {}: {}", target, health.outage));
  }
  return lines;
}

bool Schedule::has_unusable_target() const {
  return std::ranges::any_of(health_,
                             [](const auto& pair) { return !pair.second.has_answered && !pair.second.outage.empty(); });
}

Time next_time_of_day(const std::string& text, Clock::time_point now) {
  int hour = 0, minute = 0;
  if (!RE2::FullMatch(text, R"(([01]?\d|2[0-3]):([0-5]\d))", &hour, &minute))
    throw BadInput(fmt::format("--until takes a time from 00:00 to 23:59, such as 07:00, not \"{}\".", text));
  const std::time_t seconds = Clock::to_time_t(now);
  std::tm today{};
  localtime_r(&seconds, &today);
  // By the calendar, since a night can have an hour more or less.
  for (int day = today.tm_mday;; ++day) {
    std::tm then{.tm_min = minute,
                 .tm_hour = hour,
                 .tm_mday = day,
                 .tm_mon = today.tm_mon,
                 .tm_year = today.tm_year,
                 .tm_isdst = -1};
    if (const Clock::time_point time = Clock::from_time_t(std::mktime(&then)); time > now) return time;
  }
}

}  // namespace clshrink::batch
