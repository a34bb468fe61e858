// A kernel's arguments, as a plan gives them. docs/remote.md has the fields.
#pragma once

#include <array>
#include <map>

#include "oracle/worker/opencl/launch.h"

namespace clshrink::worker {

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
