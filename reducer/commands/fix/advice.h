// What only the host program can change.
#pragma once

#include <functional>

#include "reducer/commands/fix/fixes.h"
#include "reducer/engine/problem/problem.h"

namespace clshrink {

using BuildWith = std::function<oracle::Verdict(const BuildOptions&)>;

// For a failure that comes from the size of something. `build` builds the original with other options.
std::vector<Remark> find_advice(const Problem& problem, const BuildWith& build, ParserClient& passes,
                                const std::stop_token& stop);

}  // namespace clshrink
