#pragma once

namespace clshrink::worker {

// Whether the other end of the supervisor's stream has gone.
bool stream_has_ended();

}  // namespace clshrink::worker
