// Runs a test's command with no memory limit. oracle::run would measure the memory of the whole tree of processes every
// 10 ms, which costs nearly as much CPU time as a reduction itself.
#pragma once

#include "oracle/client/process.h"

namespace clshrink::test {

// Its process group is killed once it has ended, or after `time`.
ProcessResult spawn_and_wait(const oracle::Process& process, Seconds time);

}  // namespace clshrink::test
