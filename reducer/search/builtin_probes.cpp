#include "reducer/search/builtin_probes.h"

#include <algorithm>

#include "reducer/search/hints.h"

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

std::vector<const passes::Change*> builtin_probes(const passes::Kernel& kernel,
                                                  const std::vector<passes::Change>& changes,
                                                  const std::string& message) {
  constexpr std::size_t max_hinted = 2;
  std::set<std::string> hinted;
  for (auto& group : hinted_names(kernel, message)) hinted.merge(group);

  std::vector<const passes::Change*> probes;
  const passes::Change* widest = nullptr;
  std::size_t max_names = 0;
  for (const passes::Change& change : changes) {
    if (change.scheduling != passes::Change::Scheduling::probe) continue;
    const std::set<std::string> names = names_kept_by(kernel, change);
    if (probes.size() < max_hinted && std::ranges::includes(hinted, names)) {
      probes.push_back(&change);
    } else if (names.size() > max_names) {
      widest = &change;
      max_names = names.size();
    }
  }
  if (widest != nullptr) probes.push_back(widest);
  return probes;
}

}  // namespace clshrink
