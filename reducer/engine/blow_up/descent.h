#pragma once

#include "reducer/engine/reduction/strategies.h"

namespace clshrink {

// The strategy for a blow-up: it goes from the culprit down to a short kernel, and a count that gives it the cost.
Rest descend_from_culprit(Reduction& reduction);

}  // namespace clshrink
