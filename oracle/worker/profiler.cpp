#include "oracle/worker/profiler.h"

#include <algorithm>

namespace clshrink::worker {

bool Profiler::is_due(const Usage& usage) const {
  // A long build is sampled less often, to keep the reply small. Memory comes in bursts, so growth is sampled at once.
  constexpr int resolution = 500;
  constexpr std::uint64_t burst = 2 << 20;
  return usage.cpu_time - charged_.cpu_time >= std::max(period_, usage.cpu_time / resolution) ||
         usage.peak >= charged_.peak + burst;
}

void Profiler::poll(const Usage& usage, bool is_last) {
  if (!is_last && !is_due(usage)) return;
  const std::vector<StackFrame> stack = unwinder_.busy_stack();
  if (stack.empty()) return;
  const Usage now{.peak = std::max(usage.peak, charged_.peak), .cpu_time = std::max(usage.cpu_time, charged_.cpu_time)};
  std::string sample =
      std::to_string((now.cpu_time - charged_.cpu_time).count()) + ' ' + std::to_string(now.peak - charged_.peak);
  for (const StackFrame& frame : stack) sample += ' ' + std::to_string(index_of(frame));
  fields_.add("sample", sample);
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
