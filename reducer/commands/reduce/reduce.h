// A whole reduction, from the user's files to the result folder.
#pragma once

#include "oracle/base/stop.h"
#include "reducer/engine/failure/baseline.h"
#include "reducer/engine/reduction/progress.h"
#include "reducer/engine/result/result.h"

namespace clshrink {

struct ReduceOptions {
  unsigned jobs = 1;              // fewer are used if their memory limits do not fit together
  std::optional<Seconds> budget;  // for this run; a later one goes on from there
  bool is_quick = false;          // with no sweep
  SlowBar slow_bar = SlowBar::users_word;
  // The time of these two counts towards the budget. The first is called once the folder holds the input, and what it
  // adds to the journal is not built again. If it finds a blow-up, it gives the time for which to watch that, and the
  // folder stays whatever happens. The second is called once the folder holds a kernel that fails.
  std::function<std::optional<Seconds>()> before_first_build;
  std::function<void()> before_search;
};

// Starts or resumes the reduction in `folder`; a finished one is only read, unless the compiler has been
// replaced since. After a stop or at the end of the budget,
// the result's status says so. Throws NoFailure, BadInput or UnusableTarget to refuse, and Interrupted for a stop that
// leaves no time to confirm. A budget that ends before any kernel has failed is a NoFailure too.
Result reduce(const BuildSpec& spec, const std::filesystem::path& folder, const ReduceOptions& options,
              const Progress& progress, const StopTokens& stops = {});

}  // namespace clshrink
