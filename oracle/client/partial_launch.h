// Parts of a large launch, each small enough for Oclgrind to run in full.
#pragma once

#include "oracle/launch_data.h"
#include "oracle/oclgrind_plugin/protocol.h"

namespace clshrink::oracle {

// Its first work-groups, at most this many.
LaunchData with_first_groups(LaunchData launch, std::uint64_t groups);

// The work-groups that probably write a number, with the global ids that they had. The guess is that the groups fill
// the buffer in their order, between the first and the last place that the sample has written.
LaunchData with_groups_around(LaunchData launch, const Mismatch& number, const plugin::Observations& sample);

}  // namespace clshrink::oracle
