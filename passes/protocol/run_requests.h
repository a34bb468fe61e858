// What it takes to run a kernel. Places are byte offsets into the text of the request.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "passes/protocol/explain_requests.h"

namespace clshrink::passes {

struct KernelFunction {
  struct Field {
    std::uint64_t offset = 0;
    std::string type, name;  // "float", ".mass.s2"
  };
  struct Parameter {
    std::string name;
    std::string kind;                // "value", "buffer", "local", "sampler", "pipe", or a type such as "image2d_t"
    std::uint64_t element_size = 1;  // of the value, or of what the pointer points to
    std::vector<Field> fields;       // the numbers in that
    bool holds_pointers = false;
  };

  std::string name;
  std::vector<Parameter> parameters;
  std::vector<Span> interface;  // its head, and the definitions of its parameters' types
  unsigned dimensions = 1;      // that it asks about
  std::vector<std::uint64_t> required_local_size;
  std::set<std::string> functions;  // itself, and all that it may call
  bool uses_groups = false;         // it has a barrier, or asks about its work-group
};

using FindKernels = AboutText<std::vector<KernelFunction>>;

std::vector<KernelFunction> find_kernels(const FindKernels& request);

}  // namespace clshrink::passes
