#pragma once

#include "passes/edit/change.h"

namespace clshrink {

// Of the changes that go first, those worth a build, in order: a few that keep only what the compiler's message hints
// at, since another failure may hide ours among the rest, and then the one that keeps most.
std::vector<const passes::Change*> builtin_probes(const passes::Kernel& kernel,
                                                  const std::vector<passes::Change>& changes,
                                                  const std::string& message);

}  // namespace clshrink
