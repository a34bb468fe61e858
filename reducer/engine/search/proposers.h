// The three sources of candidates. What a proposer takes by reference must outlive it.
#pragma once

#include <unordered_set>

#include "reducer/engine/search/candidate.h"
#include "reducer/engine/search/evidence.h"

namespace clshrink {

// Gives the candidates of a round, one at each call, and then nothing.
using Proposer = std::function<std::optional<Candidate>()>;

// Many failures come from one built-in function on one type, so the first candidates only call the input's built-ins.
// In order: those that keep only what the compiler's message hints at, since another failure may hide ours among the
// rest, and then the one that keeps most.
Proposer propose_probes(const Analysed& base, const std::string& message);

// What rounds of groups learn for later ones.
struct GroupMemory {
  Evidence evidence;
  std::unordered_set<std::uint64_t> proposed;     // fingerprints
  std::unordered_set<std::uint64_t> invalid;      // steps that did not parse, in any kernel so far
  std::unordered_set<std::uint64_t> tried_first;  // steps that go before any group, and have had their turn

  // These two hold for one kernel.
  std::unordered_set<std::uint64_t> spent;  // steps that have been proposed alone
  // Of steps, with what they leave for the optimiser to drop.
  std::unordered_map<std::uint64_t, std::vector<passes::TouchedToken>> known_losses;
};

// The groups of one round: each is the most promising that touches no token of an earlier one. The more candidates a
// round has, the smaller and safer each can be.
Proposer propose_groups(const Analysed& base, GroupMemory& memory, const Tuning& tuning, bool by_cost, unsigned width);

// Every change by itself. It uses no model and no tuned number, which is what makes a result 1-minimal.
// `tried` has the steps that were proposed for earlier kernels. They have missed once, so they go last.
// Those that do not parse are added to it, or each gain would be followed by all their parses again.
// `missed` has the fingerprints that need no build.
Proposer propose_sweep(const Analysed& base, std::unordered_set<std::uint64_t>& tried,
                       std::unordered_set<std::uint64_t> missed);

}  // namespace clshrink
