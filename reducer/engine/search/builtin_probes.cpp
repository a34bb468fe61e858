#include <algorithm>

#include "reducer/engine/search/proposers.h"

namespace clshrink {
namespace {

std::set<std::string> names_kept_by(const passes::Kernel& kernel, const passes::Change& change) {
  std::set<std::string> names;
  for (const passes::Edit& edit : change.edits) {
    for (const passes::Insertion& piece : edit.pieces) {
      if (piece.copy.valid()) names.insert(kernel.tokens[piece.copy.begin].text);
    }
  }
  return names;
}

}  // namespace

Proposer propose_probes(const Analysed& base, const std::string& message) {
  std::set<std::string> hinted;
  for (auto& group : hinted_names(base.kernel, message)) hinted.merge(group);

  std::vector<const passes::Change*> chosen;
  const passes::Change* widest = nullptr;
  std::size_t max_names = 0;
  for (const passes::Change& change : base.analysis.changes) {
    if (change.scheduling != passes::Change::Scheduling::probe) continue;
    const std::set<std::string> names = names_kept_by(base.kernel, change);
    if (std::ranges::includes(hinted, names)) {
      chosen.push_back(&change);
    } else if (names.size() > max_names) {
      widest = &change;
      max_names = names.size();
    }
  }
  if (widest != nullptr) chosen.push_back(widest);

  std::vector<Candidate> probes;
  for (const passes::Change* change : chosen) {
    const Step step{change, passes::CleanUp::no};
    Candidate probe = base.apply({&step, 1});
    probe.losses.clear();
    if (2 * probe.kernel.tokens.size() < base.kernel.tokens.size() && base.validator(probe))
      probes.push_back(std::move(probe));
  }
  return [probes = std::move(probes), next = std::size_t{0}]() mutable {
    return next < probes.size() ? std::optional(probes[next++]) : std::nullopt;
  };
}

}  // namespace clshrink
