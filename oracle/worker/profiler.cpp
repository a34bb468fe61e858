#include "oracle/worker/profiler.h"

#include <algorithm>
#include <utility>

namespace clshrink::worker {

bool Profiler::is_due(const Usage& usage) const {
  // A long build is sampled less often, to keep the reply small. Memory comes in bursts, so growth is sampled at once.
  constexpr int resolution = 1500;
  constexpr std::uint64_t burst = 2 << 20;
  const Duration interval = usage.cpu_time / resolution;
  if (usage.peak >= charged_.peak + burst) return true;
  return std::chrono::steady_clock::now() >= rested_ &&
         (interval < 3 * period || usage.cpu_time - charged_.cpu_time >= interval);
}

void Profiler::poll(const Usage& usage, bool is_last) {
  if (!is_last && !is_due(usage)) return;
  const auto start = std::chrono::steady_clock::now();
  std::string frames;
  for (const StackFrame& frame : unwinder_.busy_stack(max_frames_)) frames += ' ' + std::to_string(index_of(frame));
  if (!frames.empty()) {
    if (std::string command = unwinder_.command_line(); std::exchange(command_, command) != command)
      fields_.add("command", std::to_string(samples_) + ' ' + command);
    uncharged_.push_back(frames);
    ++samples_;
  }
  // The compiler stands still meanwhile, and deep stacks would otherwise take a third of the time.
  rested_ = start + 7 * (std::chrono::steady_clock::now() - start);

  // The system counts CPU time in steps of 10 ms, so the samples within one step share it.
  const Usage now{.peak = std::max(usage.peak, charged_.peak), .cpu_time = std::max(usage.cpu_time, charged_.cpu_time)};
  if (uncharged_.empty() || (now.cpu_time == charged_.cpu_time && now.peak == charged_.peak)) return;
  const std::uint64_t count = uncharged_.size();
  const std::string charge = std::to_string((now.cpu_time - charged_.cpu_time).count() / count) + ' ' +
                             std::to_string((now.peak - charged_.peak) / count);
  for (const std::string& sample : std::exchange(uncharged_, {})) fields_.add("sample", charge + sample);
  charged_ = now;
}

std::size_t Profiler::index_of(const StackFrame& frame) {
  const auto [known, is_new] = indices_.try_emplace(frame, indices_.size());
  if (is_new) {
    Message description;
    description.add("file", frame.file).add("offset", static_cast<std::int64_t>(frame.offset));
    description.add("function", static_cast<std::int64_t>(frame.function)).add("symbol", frame.symbol);
    fields_.add("frame", description.encode());
  }
  return known->second;
}

}  // namespace clshrink::worker
