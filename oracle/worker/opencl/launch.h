// Enqueues kernels, on zeroed arguments or on given data.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "oracle/worker/opencl/driver.h"
#include "oracle/worker/opencl/opencl.h"

namespace clshrink::worker {

struct Context {
  cl_context id = nullptr;
  cl_device_id device = nullptr;
};

// `function` is one of the clCreate... calls, and gets the place for its status last. These two throw Failed.
auto create(auto function, auto... arguments) {
  cl_int status = CL_SUCCESS;
  Owned<decltype(function(arguments..., &status))> object(function(arguments..., &status));
  check(status);
  return object;
}

void set_handle(cl_kernel kernel, cl_uint index, const auto& object) {
  const auto handle = object.get();
  check(CL(clSetKernelArg)(kernel, index, sizeof(void*), &handle));
}

// With the plan's "global_size", "local_size" and "global_offset". These two throw Failed.
Owned<cl_event> enqueue(const Context& context, cl_command_queue queue, cl_kernel kernel, const Message& plan);
void wait_for(cl_command_queue queue, cl_event event);

// `plan` has "kernel", "global_size", "local_size", and "bytes of NAME" for parameters. Throws Failed.
void launch(const Context& context, const std::vector<Owned<cl_kernel>>& kernels, const Message& plan);

// Runs a kernel on given data, and reads its buffers back.
// docs/remote.md has the fields. Throws Failed. A kernel that runs past its deadline ends the process.
Message run(const Context& context, cl_program program, const Message& plan);

// A kernel's arguments, as a plan gives them. docs/remote.md has the fields.
class GivenArguments {
 public:
  // Creates and sets them. Throws Failed, as a mistake in the launch: no compiler is involved.
  GivenArguments(const Context& context, cl_kernel kernel, const Message& plan);

  // The bytes of each argument that has a buffer or an image of its own, and nothing for the others.
  std::vector<std::string> read(cl_command_queue queue) const;

 private:
  struct Memory {
    Owned<cl_mem> object;
    std::size_t bytes = 0;
    std::array<std::size_t, 3> pixels{};  // zeros for a buffer
  };

  void create_parents(const Message& plan);
  void set(cl_uint index, const Message& argument);
  Memory buffer_for(const Message& argument) const;
  Memory image_for(const Message& argument);

  Context context_;
  cl_kernel kernel_;
  std::map<std::int64_t, Owned<cl_mem>> parents_;  // of sub-buffers, and of images that lie in a buffer
  std::vector<Memory> memories_;
  std::vector<Owned<cl_sampler>> samplers_;
};

}  // namespace clshrink::worker
