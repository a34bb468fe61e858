// What the worker is asked, for each kind of target.
#pragma once

#include "oracle/client/worker_connection.h"
#include "oracle/oracle.h"

namespace clshrink::oracle {

// Throws BadInput for settings that cannot work together.
void validate(const Target& target);

// `task` is "build", "describe" or "list", with what that needs.
Message driver_request(const Target& target, Message task, const Limits& limits);

// `extra` goes to a driver along with the kernel.
Message build_request(const Target& target, const Build& build, const Message& extra = {});

// For `extra` of build_request().
Message run_request(const LaunchData& launch, const RunPlan& plan);
// Runs a program in the compiler's environment.
Message program_request(const Target& target, const Argv& command, const Limits& limits);

}  // namespace clshrink::oracle
