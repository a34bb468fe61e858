// What it takes to run a kernel. Places are byte offsets into the text of the request.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "passes/edit/kernel.h"
#include "passes/edit/options.h"

namespace clshrink::passes {

struct KernelFunction {
  struct Field {
    std::uint64_t offset = 0;
    std::string type, name;  // "float", ".mass.s2"
    void serialize(auto& archive) { archive(offset, type, name); }
  };
  struct Parameter {
    std::string name;
    std::string kind;                // "value", "buffer", "local", "sampler", "pipe", or a type such as "image2d_t"
    std::uint64_t element_size = 1;  // of the value, or of what the pointer points to
    std::vector<Field> fields;       // the numbers in that
    bool holds_pointers = false;
    void serialize(auto& archive) { archive(name, kind, element_size, fields, holds_pointers); }
  };

  std::string name;
  std::vector<Parameter> parameters;
  std::vector<Span> interface;  // its head, and the definitions of its parameters' types
  unsigned dimensions = 1;      // that it asks about
  std::vector<std::uint64_t> required_local_size;
  std::set<std::string> functions;  // itself, and all that it may call
  bool uses_groups = false;         // it has a barrier, or asks about its work-group

  void serialize(auto& archive) {
    archive(name, parameters, interface, dimensions, required_local_size, functions, uses_groups);
  }
};

struct FindKernels {
  using Reply = std::vector<KernelFunction>;
  std::string text;
  Options options;
  void serialize(auto& archive) { archive(text, options); }
};

std::vector<KernelFunction> find_kernels(const FindKernels& request);

}  // namespace clshrink::passes
