// How long a build is waited for, and how much memory it gets, where the user has set no limit.
#pragma once

#include <cmath>

#include "reducer/engine/builds/build_spec.h"

namespace clshrink {

// From here on, a build is worth a warning, and is not made again only to be sure of the journal.
constexpr Seconds slow_build{10};

// For a question that only the preprocessor or the front end answers.
constexpr Limits front_end_limits{{std::uint64_t{4} << 30}, Seconds(60)};

// For an empty kernel, which must not meet a limit however low the user has set theirs.
inline Limits limits_for_empty_kernel(const BuildSpec& spec, const Limits& defaults) {
  const Limits own = spec.limits(defaults);
  return {std::max(own.memory, defaults.memory), std::max(own.time, front_end_limits.time)};
}

// For --blow-up's build of the input. Past these, the profile is plain to see, and more is not worth the wait.
constexpr Seconds longest_watch{100};
inline Limits limits_for_watching(const Limits& defaults) {
  return {std::min(defaults.memory, Bytes{3ULL << 30}), std::min(defaults.time, longest_watch)};
}

enum class Alteration : bool {
  cut,      // a smaller kernel that costs many times as much shows another failure, and should not hold up the search
  rewrite,  // a kernel that now gets past the failure may need much longer
};

// For a changed form of a kernel whose build cost `known`. Only a limit that the user has not set is lowered.
inline Limits limits_after(Alteration change, const Cost& known, const BuildSpec& spec, const Limits& defaults) {
  const double seconds = known.longer_time().count();
  const Seconds time(std::ceil(change == Alteration::cut ? 1 + 4 * seconds : 60 + 5 * seconds));
  const Bytes memory{((change == Alteration::cut ? 1ULL : 4ULL) << 30) + 2 * known.memory.count};
  return spec.limits({std::min(defaults.memory, memory), std::min(defaults.time, time)});
}

}  // namespace clshrink
