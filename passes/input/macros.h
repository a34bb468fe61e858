// Which macros a kernel finds defined. OpenCL's own, such as M_PI_F, must count as defined and yet stay unexpanded,
// and only the target can tell which of the vendors' macros it has.
#pragma once

#include <set>
#include <string>

#include "passes/protocol/requests.h"

namespace clshrink::passes {

// What the directives of a kernel and its headers do with names.
struct MacroUse {
  std::set<std::string> tested;     // in any conditional
  std::set<std::string> evaluated;  // in #if for their value
  std::set<std::string> defined;
  bool includes = false;        // or asks whether it could
  bool tests_features = false;  // with __has_builtin() or its like

  void add(const std::vector<Token>& tokens);
  bool operator==(const MacroUse&) const = default;
};

// The directives to put before the kernel.
std::string predefinitions(const Predefined& predefined, const MacroUse& use);

std::set<std::string> target_macros(const Predefined& predefined, const MacroUse& use);

// Makes one text of a kernel and its headers. Clang's preprocessor tells which headers count.
// Each header stands where it is included, between #line directives. Throws Refusal.
Source paste_headers(const Read& request, const MacroUse& use);

// Settles a kernel's conditionals, and expands its macros.
// Origins have the line in Source::text. The headers that stay are included at the top. Where the code for the device
// and that for the host differ, both stand in one conditional.
std::vector<Token> expand(const Prepare& request);

}  // namespace clshrink::passes
