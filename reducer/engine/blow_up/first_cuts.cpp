#include "reducer/engine/blow_up/first_cuts.h"

#include <algorithm>
#include <ranges>

#include "reducer/engine/blow_up/maker.h"
#include "reducer/engine/blow_up/starts.h"

namespace clshrink {
namespace {

using passes::Edits;

// The innermost function of which one call has most of the kernel's code, and so is too large for a chain. Nothing
// unless that is a large step, since it takes a slow build.
std::optional<Scaled> heavy_call_in(const Scaled& scaled, const Maker& maker) {
  const std::vector<passes::Chain> chains = maker.ask<passes::FindChains>(scaled.kernel);
  const auto heavy = std::find_if(chains.rbegin(), chains.rend(), [&](const passes::Chain& chain) {
    return !chain.once.empty() && 2 * chain.instructions > scaled.instructions();
  });
  if (heavy == chains.rend()) return std::nullopt;
  const std::optional<Scaled> call = maker.part_of(scaled.kernel, heavy->once);
  return call && call->kernel.tokens.size() < std::min(scaled.kernel.tokens.size() / 2, max_tokens_of_a_start)
             ? call
             : std::nullopt;
}

}  // namespace

std::vector<std::function<std::optional<Scaled>()>> likely_culprits(const Scaled& input, const Meter& meter,
                                                                    Reduction& reduction) {
  const Maker maker(input, meter, reduction);
  const passes::ProgramParts parts = maker.ask<passes::FindParts>(input.kernel);
  std::vector<std::function<std::optional<Scaled>()>> culprits;
  const auto add = [&](const Edits& edits, bool has_kernel) {
    if (edits.empty()) return;
    culprits.emplace_back([&input, maker, edits, has_kernel] {
      return has_kernel ? maker.part_of(input.kernel, edits) : maker.checked({edited(input.kernel, edits)});
    });
  };
  if (!parts.roots.empty()) {
    const std::optional<Scaled> heaviest = maker.part_of(input.kernel, parts.roots.front());
    if (heaviest) culprits.emplace_back([heaviest, maker] { return heavy_call_in(*heaviest, maker); });
    if (heaviest && !parts.roots.front().empty()) culprits.emplace_back([heaviest] { return heaviest; });
  }
  for (const Edits& root : parts.roots | std::views::drop(1)) add(root, true);
  add(parts.some_kernels, true);
  culprits.emplace_back([&input, maker] { return maker.checked({maker.live(input.kernel)}); });
  // Some compilers also optimise the functions that no kernel function calls.
  add(parts.some_uncalled, false);
  return culprits;
}

}  // namespace clshrink
