#pragma once

#include "passes/ast/program.h"
#include "passes/ast/rewrite.h"
#include "passes/edit/change.h"

namespace clshrink::passes {

// Everything that can become dead, with the uses that keep it alive. What has no uses is dead already.
std::vector<RemovableWhenUnused> dependent_declarations(const Program& program);  // at the top level, but for kernels
std::vector<RemovableWhenUnused> dependent_code(
    const Program& program);  // variables, parameters, fields, labels, empty loops

// New text keeps nothing alive by itself, so a change that spells one of the user's types is made to need it.
void need_named_types(const Program& program, std::vector<Change>& changes);

// The part of dependent_declarations() for C++. What is unused and generates no code has the lowest risk.
std::vector<RemovableWhenUnused> dependent_cpp_declarations(const Program& program);

void add_removable(std::vector<RemovableWhenUnused>& removable, std::vector<Index> uses, const Rewrite& removal,
                   Risk risk);

}  // namespace clshrink::passes
