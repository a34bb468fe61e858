#include "reducer/commands/batch/run/slots.h"

#include <algorithm>
#include <utility>

#include "reducer/commands/batch/run/runners.h"

namespace clshrink::batch {

using namespace std::chrono_literals;

Slots::Slots(std::filesystem::path batch_folder, unsigned count, std::optional<Time> deadline, StopTokens stops)
    : batch_folder_(std::move(batch_folder)), count_(count), deadline_(deadline), stops_(std::move(stops)) {}

Slots::~Slots() {
  for (Slot& slot : slots_) {
    slot.search.request_stop();
    slot.at_once.request_stop();
  }
}

void Slots::start(const WorkItem& turn, const Entry& entry, const Record& record) {
  const auto free = std::ranges::find_if(slots_, [](const Slot& slot) { return !slot.turn; });
  Slot& slot = free != slots_.end() ? *free : slots_.emplace_back(batch_folder_);
  slot.turn = turn;
  slot.started = Clock::now();
  slot.search = {};
  slot.at_once = {};
  ++busy_;
  slot.thread = std::jthread([this, &slot, turn, entry, record] {
    // Directly, and not by way of wait(): a signal that reaches our children too must not pass for a verdict.
    const std::stop_callback first(stops_.search, [&] { slot.search.request_stop(); });
    const std::stop_callback second(stops_.at_once, [&] { slot.at_once.request_stop(); });
    Record after = slot.runner.take_turn(turn, entry, record, {slot.search.get_token(), slot.at_once.get_token()});
    const std::scoped_lock lock(mutex_);
    slot.record = std::move(after);
    finished_.notify_one();
  });
}

void Slots::stop_if_due(Slot& slot) const {
  // For a stopped reduction to confirm its best kernel and write the report.
  constexpr auto grace = 30s;
  const Time now = Clock::now();
  const bool has_used_slice = slot.turn->slice && now >= slot.started + *slot.turn->slice;
  if (has_used_slice || (deadline_ && now >= *deadline_)) slot.search.request_stop();
  if (deadline_ && now >= *deadline_ + grace) slot.at_once.request_stop();
}

std::vector<std::pair<WorkItem, Record>> Slots::wait() {
  std::unique_lock lock(mutex_);
  finished_.wait_for(lock, 200ms, [&] {
    return std::ranges::any_of(slots_, [](const Slot& slot) { return slot.record.has_value(); });
  });
  std::vector<std::pair<WorkItem, Record>> done;
  for (Slot& slot : slots_) {
    if (slot.turn && !slot.record) stop_if_due(slot);
    if (!slot.record) continue;
    slot.thread.join();
    done.emplace_back(*std::exchange(slot.turn, {}), *std::exchange(slot.record, {}));
    --busy_;
  }
  return done;
}

void run_locally(Batch& batch, Schedule& schedule, const Tick& tick, const StopTokens& stops) {
  const std::filesystem::path records = batch.folder / batch_file::records;
  const RecordLog log(records / (next_name_in(records) + ".jsonl"));
  Slots slots(batch.folder, schedule.resources().slots, schedule.resources().deadline, stops);
  while (true) {
    while (slots.has_room() && !stops.search.stop_requested()) {
      const std::optional<WorkItem> turn = schedule.next(Clock::now());
      if (!turn) break;
      slots.start(*turn, batch.entries[turn->entry], batch.records[turn->entry]);
    }
    if (slots.is_idle() && (schedule.is_done() || schedule.is_over(Clock::now()) || stops.search.stop_requested()))
      return;
    tick();
    for (auto& [turn, record] : slots.wait()) {
      if (record.outage.empty()) log.add(batch.entries[turn.entry], record);
      schedule.finish(turn, std::move(record), Clock::now());
    }
  }
}

}  // namespace clshrink::batch
