// The process that clshrink talks to. It loads no driver, so it outlives any crash and can report it.
#pragma once

namespace clshrink::worker {

// Answers requests until it throws Abandoned.
[[noreturn]] void supervise();

}  // namespace clshrink::worker
