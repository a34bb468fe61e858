// Stacks are not sampled on Windows.
#include "oracle/worker/system/stacks.h"

namespace clshrink::worker {

struct Unwinder::State {};
Unwinder::Unwinder() = default;
Unwinder::~Unwinder() = default;
std::vector<StackFrame> Unwinder::busy_stack(std::size_t /*max_frames*/) { return {}; }

}  // namespace clshrink::worker
