// What a Child shares with the stream: the supervisor waits for both at once.
#pragma once

#include <poll.h>

#include <chrono>
#include <vector>

namespace clshrink::worker {

// A driver is asked on descriptors of its own, since a preloaded library can print before main() runs.
inline constexpr int driver_input = 3, driver_output = 4;

// Waits for one of `events`, for a child to exit, or for the time to pass.
// False if the other end of the stream has gone, or a signal has told us to end.
bool await_events(std::vector<pollfd> events, std::chrono::milliseconds at_most);

// The same, for an exit alone.
void await_exit(std::chrono::milliseconds at_most);

}  // namespace clshrink::worker
