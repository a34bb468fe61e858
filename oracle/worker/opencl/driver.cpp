#include "oracle/worker/opencl/driver.h"

#include <cstdio>
#include <sstream>

#include "oracle/worker/opencl/opencl.h"
#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

void preload_libraries() {
  std::istringstream files(variable(preload_variable));
  for (std::string file; std::getline(files, file, '|');) {
    enter_stage("preload");
    if (load_library({file}) == nullptr) throw Failed{CL_INVALID_VALUE};
  }
}

Message build(const Message& request) {
  preload_libraries();
  Message reply = request.has("ocloc")   ? build_with_ocloc(request)
                  : request.has("nvrtc") ? build_with_nvrtc(request)
                                         : build_on_device(request);
  if (!variable(trace_variable).empty())
    for (const std::string& file : loaded_libraries()) std::printf("%s%s\n", library_mark.data(), file.c_str());
  return reply;
}

// An exception out of a driver must end the process as it would the user's program, so only ours are caught.
Message answer(const Message& request) {
  const std::string task = request.text("task");
  try {
    if (task == "build") return build(request);
    if (task == "describe") {
      return request.has("ocloc")   ? describe_ocloc(request)
             : request.has("nvrtc") ? describe_nvrtc(request)
                                    : describe(choose_device(request));
    }
    Message reply;
    for (const Device& device : all_devices()) reply.add("device", describe(device).encode());
    return reply.add_all("complaint", drivers_that_do_not_load());
  } catch (const Failed& failure) {
    return Message().add("status", failure.status).add("launch_mistake", failure.launch_mistake);
  } catch (const Unavailable& error) {
    return Message().add("error", error.reason);
  }
}

}  // namespace

void enter_stage(std::string_view stage) { write_stream(frame(Message().add("stage", stage).encode())); }

void serve_builds() {
  open_stream_as_driver();
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  try {
    for (FrameReader requests;; requests.feed(read_stream())) {
      while (const auto request = requests.next()) {
        print_stack_on_crash();
        // In two statements, so that a reply's buffers are freed before their encoded copy is sent.
        std::string reply = answer(Message::decode(*request)).add("done", 1).encode();
        write_stream(frame(std::move(reply)));
      }
    }
  } catch (const Abandoned&) {
    std::_Exit(0);  // drivers hang and crash in their exit handlers
  }
}

}  // namespace clshrink::worker
