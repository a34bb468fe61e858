// What the worker is asked, for each kind of target.
#pragma once

#include "oracle/client/worker_connection.h"
#include "oracle/oracle.h"

namespace clshrink::oracle {

// Throws BadInput for settings that cannot work together.
void validate(const Target& target);

// A device or ocloc: a driver that stays loaded in a child of the worker.
bool has_driver(const Target& target);

// The words of a --command target. The kernel's file lies in worker::scratch_marker.
Argv command_line(const Target& target, const BuildOptions& options);

// `task` is "build", "describe" or "list", with what that needs.
Message driver_request(const Target& target, Message task, const Limits& limits);

// `extra` goes to a driver along with the kernel.
Message build_request(const Target& target, const Build& build, const Message& extra = {});

// For a command: its program with --version.
// For `extra` of build_request().
Message run_request(const LaunchData& launch, const RunPlan& plan);
Message version_request(const Target& target, const Limits& limits);

}  // namespace clshrink::oracle
