// The steps of a reduction. reducer/commands/reduce/reduce.cpp chooses those that suit a failure.
#pragma once

#include "reducer/engine/reduction/reduction.h"

namespace clshrink {

// What a strategy says of those after it in the list.
enum class Rest : bool { needed, needless };

// It offers smaller kernels to Reduction::best. After a stop it throws Interrupted, and what was saved stays.
using Strategy = Rest (*)(Reduction&);

// Cuts code until no cut keeps the failure.
Rest cut_code(Reduction& reduction);
// The same for a failure that needs the amount of code. It ends once cuts gain little.
Rest cut_code_against_limit(Reduction& reduction);
// Finds the build options that the failure needs.
Rest drop_options(Reduction& reduction);
// For CUDA and HIP: a command with one architecture and few stages to search with, and the shortest command to report.
Rest choose_quick_command(Reduction& reduction);
Rest shorten_command(Reduction& reduction);
bool has_command_to_shorten(const oracle::Target& target);
// Whether the input builds under the C++ standard before its own, which is often the user's workaround.
Rest try_earlier_standard(Reduction& reduction);
// For a wrong result: a launch with few work-items to search with, and the smallest launch to report.
Rest choose_quick_launch(Reduction& reduction);
Rest shrink_launch(Reduction& reduction);

}  // namespace clshrink
