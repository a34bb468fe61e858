// Estimates the code that a compiler makes of each kernel function. It follows the instances of templates, and works on
// whatever tree Clang has left after errors.
#pragma once

#include <vector>

#include "passes/ast/program.h"
#include "passes/protocol/profile_requests.h"

namespace clshrink::passes {

struct Estimate {
  // What a part is an instance of. A loop has its function too.
  struct Node {
    const clang::FunctionDecl* function = nullptr;
    const clang::Stmt* loop = nullptr;
    const clang::VarDecl* variable = nullptr;
  };

  CodeMap map;              // without places, names and conditions
  std::vector<Node> nodes;  // for each part
};

// `left_out` is code that an optimiser drops.
Estimate estimate_code(const Program& program, const std::vector<Span>& left_out = {});

// The definition that the user wrote, of which this one may be an instance.
const clang::FunctionDecl* pattern_of(const clang::FunctionDecl* definition);

}  // namespace clshrink::passes
