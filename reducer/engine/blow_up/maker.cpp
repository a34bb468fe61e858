#include "reducer/engine/blow_up/maker.h"

#include <algorithm>

#include "passes/edit/draft.h"

namespace clshrink {

using passes::Edits;
using passes::Kernel;

Kernel edited(const Kernel& kernel, std::span<const Edits> lists) {
  std::vector<const passes::Edit*> edits;
  for (const Edits& list : lists)
    for (const passes::Edit& edit : list) edits.push_back(&edit);
  return apply_edits(kernel, edits);
}

Kernel edited(const Kernel& kernel, const Edits& edits) { return edited(kernel, {&edits, 1}); }

std::optional<Scaled> Maker::checked(Scaled scaled) const {
  scaled = meter_.weighed(std::move(scaled));
  return std::ranges::includes(allowed_, scaled.weight.faults) ? std::optional(std::move(scaled)) : std::nullopt;
}

Kernel Maker::live(const Kernel& kernel) const { return without_unused_code(kernel, reduction_.parser.analyser()); }

std::optional<Scaled> Maker::part_of(const Kernel& kernel, const Edits& edits) const {
  const std::optional<Scaled> part = checked({edited(kernel, edits)});
  return part ? checked({live(part->kernel)}) : part;
}

Kernel Maker::thinned(const Kernel& kernel) const {
  return live(edited(kernel, valid_ones(kernel, ask<passes::ThinRuns>(kernel))));
}

// By bisection. The lists must not depend on each other.
std::vector<Edits> Maker::valid_ones(const Kernel& kernel, std::span<const Edits> lists) const {
  if (lists.empty() || checked({edited(kernel, lists)})) return {lists.begin(), lists.end()};
  if (lists.size() < 2) return {};
  std::vector<Edits> valid = valid_ones(kernel, lists.first(lists.size() / 2));
  std::ranges::move(valid_ones(kernel, lists.subspan(lists.size() / 2)), std::back_inserter(valid));
  return valid;
}

}  // namespace clshrink
