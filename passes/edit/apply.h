#pragma once

#include <vector>

#include "passes/edit/change.h"

namespace clshrink::passes {

// The kernel after the edits, which may nest but not cross. An edit inside another has no effect.
Kernel apply_edits(const Kernel& kernel, std::vector<const Edit*> edits);

}  // namespace clshrink::passes
