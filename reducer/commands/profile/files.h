// What `profile` writes. docs/profile.md describes it.
#pragma once

#include "reducer/engine/blow_up/culprit/cost_profile.h"
#include "reducer/engine/problem/problem.h"
#include "reducer/support/storage/file_set.h"

namespace clshrink {

constexpr const char* profile_page = "index.html";

// profile.json, profile.folded and the page.
FileSet profile_files(const CostProfile& profile, const Problem& problem);

}  // namespace clshrink
