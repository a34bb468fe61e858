#include "reducer/search/builtin_probes.h"

#include <algorithm>

#include "reducer/search/hints.h"

namespace clshrink {
namespace {

std::set<std::string> names_kept_by(const passes::Kernel& kernel, const passes::Change& change) {
  std::set<std::string> names;
  for (const passes::Edit& edit : change.edits) {
    for (const passes::Piece& piece : edit.pieces) {
      if (piece.copy.valid()) names.insert(kernel.tokens[piece.copy.begin].text);
    }
  }
  return names;
}

}  // namespace

std::vector<const passes::Change*> long_shots(const passes::Kernel& kernel, const std::vector<passes::Change>& changes,
                                              const std::string& message) {
  constexpr std::size_t most_hinted = 2;
  std::set<std::string> hinted;
  for (auto& group : hinted_names(kernel, message)) hinted.merge(group);

  std::vector<const passes::Change*> shots;
  const passes::Change* widest = nullptr;
  std::size_t most_names = 0;
  for (const passes::Change& change : changes) {
    if (change.company != passes::Change::Company::first) continue;
    const std::set<std::string> names = names_kept_by(kernel, change);
    if (shots.size() < most_hinted && std::ranges::includes(hinted, names)) {
      shots.push_back(&change);
    } else if (names.size() > most_names) {
      widest = &change;
      most_names = names.size();
    }
  }
  if (widest != nullptr) shots.push_back(widest);
  return shots;
}

}  // namespace clshrink
