// Large kernels are slow to build, so the search for a unit starts from a small part that is chosen with few builds.
#pragma once

#include "reducer/engine/blow_up/gauge.h"
#include "reducer/engine/search/search.h"

namespace clshrink {

enum class Uncalled { helpers, kernels };
// A fair sample of those functions, with all that they need. Some compilers also optimise helpers that nothing calls.
std::optional<passes::Kernel> sample_of(Uncalled functions, const passes::Kernel& kernel, Reduction& reduction);

// Measures the whole kernel with its runs of like statements thinned out, and each of its heaviest functions alone.
// `time` is what one build of `kernel` takes. The most promising start comes last.
std::vector<Measured> find_starts(const passes::Kernel& kernel, Seconds time, Gauge& gauge, Reduction& reduction);

// A search that keeps the user's counts, since more copies would only make up for a lower count.
std::unique_ptr<Search> search_from(passes::Kernel kernel, Reduction& reduction);

}  // namespace clshrink
