#include "reducer/engine/builds/build_pool.h"

#include <algorithm>

#include "oracle/base/errors.h"

namespace clshrink {

Speculator speculate_on(oracle::Build build, int times) {
  return [build = std::move(build), times]() mutable { return times-- > 0 ? std::optional(build) : std::nullopt; };
}

oracle::Verdict BuildPool::build(const oracle::Build& build, const std::stop_token& stop, const Speculator& guess) {
  std::unique_lock lock(mutex_);
  const auto wait_until = [&](const auto& condition) {
    if (!stop.stop_requested() && ended_.wait(lock, stop, condition)) return;
    lock.unlock();
    drop_guesses();
    throw Interrupted();
  };

  auto needed = find(build);
  if (needed == runs_.end()) {
    wait_until([&] { return has_idle_slot() && has_memory_for(build); });
    needed = start(build);
  }
  forget_old_guesses(*needed);
  for (bool may_guess = guess != nullptr; !needed->has_ended;) {
    wait_until([&] { return needed->has_ended || (may_guess && has_idle_slot()); });
    if (needed->has_ended) break;
    lock.unlock();
    std::optional<oracle::Build> next = guess();
    lock.lock();
    may_guess = next && has_memory_for(*next);
    // A guess that is already running is not started again, unless it is the needed build: a flaky failure takes
    // several attempts at that.
    if (may_guess && (find(*next) == runs_.end() || find(*next) == needed)) start(std::move(*next));
  }

  std::future<oracle::Verdict> verdict = std::move(needed->verdict);
  runs_.erase(needed);
  ++used_;
  return verdict.get();
}

bool BuildPool::has_idle_slot() { return !std::ranges::all_of(usable_slots(), &Slot::is_busy); }

bool BuildPool::has_memory_for(const oracle::Build& build) const {
  std::uint64_t reserved = 0;
  for (const Run& run : runs_) reserved += run.has_ended ? 0 : run.build.limits.memory.count;
  return reserved == 0 || reserved + build.limits.memory.count <= memory_budget_.count;
}

std::list<BuildPool::Run>::iterator BuildPool::find(const oracle::Build& build) {
  const auto fields = [](const oracle::Build& of) {
    return std::tie(of.cold, of.limits.memory, of.limits.time, of.options, of.source, of.launch, of.command);
  };
  return std::ranges::find_if(runs_, [&](const Run& run) { return fields(run.build) == fields(build); });
}

std::list<BuildPool::Run>::iterator BuildPool::start(oracle::Build build) {
  // A cold build restarts its slot's process, which would waste a driver that is already loaded.
  Slot* slot = &*std::ranges::min_element(
      usable_slots(), {}, [&](const Slot& each) { return std::pair(each.is_busy, each.is_warm == build.cold); });
  slot->is_busy = true;
  ++started_;
  const auto run = runs_.insert(runs_.end(), {std::move(build)});
  std::promise<oracle::Verdict> promise;
  run->verdict = promise.get_future();
  run->thread = std::jthread([this, slot, run, promise = std::move(promise)](const std::stop_token& stop) mutable {
    bool is_warm = false;
    try {
      oracle::Verdict verdict = compiler_(slot - slots_.data(), run->build, stop);
      is_warm = verdict.outcome == oracle::Outcome::builds;
      promise.set_value(std::move(verdict));
    } catch (...) {
      promise.set_exception(std::current_exception());
    }
    const std::scoped_lock lock(mutex_);
    *slot = {.is_warm = is_warm};
    run->has_ended = true;
    ended_.notify_all();
  });
  return run;
}

void BuildPool::forget_old_guesses(const Run& needed) {
  const std::size_t max_kept = 8 * slots_.size();
  for (auto run = runs_.begin(); run != runs_.end() && runs_.size() > max_kept;)
    run = run->has_ended && &*run != &needed ? runs_.erase(run) : std::next(run);
}

}  // namespace clshrink
