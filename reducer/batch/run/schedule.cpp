#include "reducer/batch/run/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace clshrink::batch {

using oracle::Bytes;
using oracle::Seconds;
using State = Record::State;
using namespace std::chrono_literals;

Schedule::Schedule(Batch& batch, const Means& means) : batch_(batch), means_(means) {
  for (std::size_t entry = 0; entry < batch.records.size(); ++entry) {
    const Record& record = batch.records[entry];
    if (!record.needs_work()) continue;
    ++unfinished_;
    record.state == State::unchecked ? enqueue(entry, 0, Rank::check) : unranked_.push_back(entry);
  }
  for (std::size_t entry = 0; entry < batch.records.size(); ++entry) {
    if (batch.records[entry].state == State::reduced)
      known_failures_.emplace(batch.entries[entry].way->target, batch.records[entry].signature);
  }
}

void Schedule::enqueue(std::size_t entry, int pass, Rank rank) {
  const Record& record = batch_.records[entry];
  // Among unknowns, a later night begins with those that got the least.
  waiting_.insert({pass, rank, rank == Rank::unknown ? record.spent : Seconds(), record.bytes, entry});
  ++peers_[{pass, rank}];
}

void Schedule::rank_failures() {
  std::ranges::sort(unranked_, {}, [&](std::size_t entry) { return std::pair(batch_.records[entry].bytes, entry); });
  for (const std::size_t entry : std::exchange(unranked_, {})) {
    const Record& record = batch_.records[entry];
    const bool is_new = known_failures_.emplace(batch_.entries[entry].way->target, record.signature).second;
    enqueue(entry, 0, is_new ? Rank::smallest : is_threshold(record.outcome) ? Rank::unknown : Rank::repeat);
  }
}

// Takes the first in line out of it, if its target does not answer.
bool Schedule::park_first(Time now) {
  if (waiting_.empty()) return false;
  const Place first = *waiting_.begin();
  Health& health = health_of(first.entry);
  if (health.outage.empty() || (health.has_answered && now >= health.retry)) return false;
  waiting_.erase(waiting_.begin());
  if (health.has_answered) {
    health.parked.push_back(first);
  } else {
    --peers_[{first.pass, first.rank}];
    set_aside(first.entry, "its target is unusable: " + health.outage);
  }
  return true;
}

std::optional<Turn> Schedule::next(Time now) {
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

  Turn turn = turn_for(*waiting_.begin(), now);
  turn.is_retry = !health_of(turn.entry).outage.empty();
  if (running_ > 0 && means_.memory && reserved_memory_ + turn.memory.count > means_.memory->count) return std::nullopt;
  waiting_.erase(waiting_.begin());
  reserved_memory_ += turn.memory.count;
  ++running_;
  running_checks_ += turn.rank == Rank::check;
  return turn;
}

Turn Schedule::turn_for(const Place& place, Time now) const {
  constexpr std::uint64_t gigabyte = 1U << 30;
  const Record& record = batch_.records[place.entry];
  Turn turn{.entry = place.entry, .pass = place.pass, .rank = place.rank, .is_check = record.state == State::unchecked};
  turn.slice = slice_for(turn, now);
  if (!means_.memory) return turn;

  // A reduction sets its limit from the cost of the input's build.
  std::uint64_t need = gigabyte + 2 * record.cost.memory.count;
  if (turn.is_check)
    need = record.needs_all_memory ? UINT64_MAX : std::max(2 * gigabyte, means_.memory->count / means_.slots);
  turn.memory = std::min(*means_.memory, batch_.entries[place.entry].way->job.max_memory.value_or(Bytes{need}));
  turn.is_capped = turn.is_check && turn.memory < *means_.memory;
  return turn;
}

std::optional<Seconds> Schedule::slice_for(const Turn& turn, Time now) const {
  if (unfinished_ <= means_.slots) return std::nullopt;
  // Below this, a reduction would not get past its first builds.
  const Seconds least = 2s + 10 * batch_.records[turn.entry].cost.wall_time;
  if (!means_.deadline) {
    if (turn.is_check) return std::nullopt;
    return std::max<Seconds>(least, 15min) * std::exp2(turn.pass);
  }
  // Equal shares among its peers, and one more for all who come after them.
  const Seconds left = *means_.deadline - now;
  const Seconds share = left * means_.slots / static_cast<double>(peers_.at({turn.pass, turn.rank}) + 1);
  // A check that is cut short is wasted whole, so it is better to finish some than to begin all.
  if (turn.rank == Rank::check)
    return std::max(
        {std::min(share / 2, left / 4), std::min<Seconds>(1min, left / 2), std::min(1.5 * longest_check_, left)});
  return std::min(std::max(share, least * std::exp2(turn.pass)), std::max<Seconds>(left / 2, 1s));
}

void Schedule::release(const Turn& turn) {
  reserved_memory_ -= turn.memory.count;
  --running_;
  running_checks_ -= turn.rank == Rank::check;
  --peers_[{turn.pass, turn.rank}];
}

void Schedule::finish(const Turn& turn, Record record, Time now) {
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
    enqueue(turn.entry, turn.pass, turn.rank);
  } else if (turn.rank == Rank::check) {
    enqueue(turn.entry, 0, Rank::unknown);
  } else {
    enqueue(turn.entry, turn.pass + 1, turn.rank);
  }
}

void Schedule::note_outage(const Turn& turn, const Record& record, Time now) {
  Health& health = health_of(turn.entry);
  health.has_answered |= record.began_healthy;
  if (now >= health.retry) {
    health.patience = std::clamp<Seconds>(2 * health.patience, 1s, 1min);
    health.retry = now + health.patience;
  }
  health.outage = record.outage;
  // A kernel that brings the device down each time must not hold up the night.
  if (record.began_healthy && strike(turn.entry, "the target stopped answering at each try: " + record.outage)) {
    health.outage.clear();
    return;
  }
  enqueue(turn.entry, turn.pass, turn.rank);
}

void Schedule::put_back(const Turn& turn, bool was_lost) {
  release(turn);
  if (was_lost && strike(turn.entry, "its task was ended at each try. See the task's log under slurm/.")) return;
  enqueue(turn.entry, turn.pass, turn.rank);
}

bool Schedule::strike(std::size_t entry, const std::string& reason) {
  constexpr int most_strikes = 3;
  if (++strikes_[entry] < most_strikes) return false;
  set_aside(entry, reason);
  return true;
}

void Schedule::set_aside(std::size_t entry, const std::string& reason) {
  batch_.records[entry].trouble = reason;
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

}  // namespace clshrink::batch
