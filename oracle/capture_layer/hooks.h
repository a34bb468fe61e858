// Each of these puts its own functions in the layer's table. They note a call and pass it on to `driver`.
#pragma once

#include <filesystem>
#include <map>
#include <span>

#include "oracle/capture_layer/record.h"

namespace clshrink::oracle::capture {

void hook_contexts(cl_icd_dispatch& table);
void hook_programs(cl_icd_dispatch& table);
void hook_kernels(cl_icd_dispatch& table);
void hook_objects(cl_icd_dispatch& table);
void hook_writes(cl_icd_dispatch& table);

// A callback from the driver's thread ends a launch. But at an exit, Windows kills that thread in the middle of a
// write. Our OpenCL.dll therefore sets this, and looks for launches that have ended after each of the program's calls.
inline bool is_polled = false;
void poll_launches();

// Where a program's builds are stored. Empty if it was made from a binary.
using Folders = std::map<cl_device_id, std::filesystem::path>;
Folders folders_of(cl_program program);

// True only the first time since the program was built: later calls of a kind generate no code, and must stay fast.
bool is_first(cl_program program, const std::string& kind_of_call);

// For `capture --data`: a launch with its arguments and the contents of its buffers and images.
bool wants_data();

void hook_user_events(cl_icd_dispatch& table);

// Saves the launch in the build's folder if it is the one that was asked for, or else saves why that is impossible.
// Saving waits for the events and for all that the queue holds.
void save_data_if_wanted(const std::filesystem::path& build_folder, const Enqueue& enqueue, cl_command_queue queue,
                         std::span<const cl_event> events);

// Only launches that the driver accepts count, since a program may try work-group sizes until one fits.
void uncount_refused_launch(const std::filesystem::path& build_folder, const Enqueue& enqueue);

// The status of a call that returns an object, also for a program that does not ask for it.
class Status {
 public:
  explicit Status(cl_int* wanted) : place_(wanted ? wanted : &own_) {}
  Status(const Status&) = delete;
  Status& operator=(const Status&) = delete;
  cl_int* place() const { return place_; }
  cl_int value() const { return *place_; }

 private:
  cl_int own_ = CL_SUCCESS;
  cl_int* place_;
};

}  // namespace clshrink::oracle::capture
