#include "oracle/worker/opencl/driver.h"

#include <cstdio>
#include <cstdlib>

#include "oracle/worker/opencl/devices.h"
#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

// An exception out of a driver must end the process as it would the user's program, so only ours are caught.
Message answer(const Message& request) {
  const std::string task = request.text("task");
  const bool ocloc = request.has("ocloc");
  try {
    if (task == "build") return ocloc ? build_with_ocloc(request) : build_on_device(request);
    if (task == "describe") {
      Message description = ocloc ? describe_ocloc(request) : describe(choose_device(request));
      return description.add_all("library", loaded_libraries());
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
