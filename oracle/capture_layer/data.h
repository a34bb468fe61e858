// For `capture --data`: a launch with its arguments and the contents of its buffers and images.
#pragma once

#include <span>

#include "oracle/capture_layer/driver.h"
#include "oracle/capture_layer/record.h"

namespace clshrink::oracle::capture {

bool wants_data();

void hook_user_events(cl_icd_dispatch& table);

// Saves the launch in the build's folder if it is the one that was asked for, or else saves why that is impossible.
// Saving waits for the events and for all that the queue holds.
void save_data_if_wanted(const std::filesystem::path& build_folder, const Enqueue& enqueue, cl_command_queue queue,
                         std::span<const cl_event> events);

// Only launches that the driver accepts count, since a program may try work-group sizes until one fits.
void uncount_refused_launch(const std::filesystem::path& build_folder, const Enqueue& enqueue);

}  // namespace clshrink::oracle::capture
