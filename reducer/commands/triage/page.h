#pragma once

#include "reducer/commands/triage/triage.h"
#include "reducer/engine/problem/problem.h"

namespace clshrink {

// Writes index.html into the result folder. Gives notes on files that were moved aside.
std::vector<std::string> write_page(const Triaged& triaged, const Problem& problem);

}  // namespace clshrink
