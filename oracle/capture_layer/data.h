// For `capture --data`: a launch with its arguments and the contents of its buffers.
#pragma once

#include <span>

#include "oracle/capture_layer/driver.h"
#include "oracle/capture_layer/record.h"

namespace clshrink::oracle::capture {

bool wants_data();

void hook_user_events(cl_icd_dispatch& table);

// Counts the launch, and saves it in the build's folder if it is the one that was asked for. That waits for the events
// and for all that the queue holds.
void save_data_if_wanted(const std::filesystem::path& build_folder, const Enqueue& enqueue, cl_command_queue queue,
                         std::span<const cl_event> events);

}  // namespace clshrink::oracle::capture
