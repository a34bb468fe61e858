#include "reducer/commands/fix/soundness.h"

#include "reducer/engine/input/parser_client.h"

namespace clshrink {

void hide_from_host(passes::Refactoring& refactoring, const Problem& problem) {
  for (passes::Refactoring::Site& site : refactoring.sites) {
    if (site.device_macro.empty()) continue;
    site.edits = problem.source.guarded(site.edits, site.device_macro);
    for (auto& [factor, edits] : site.unrolled) edits = problem.source.guarded(edits, site.device_macro);
  }
  std::erase_if(refactoring.sites, [](const passes::Refactoring::Site& site) { return site.edits.empty(); });
}

bool keeps_meaning(const passes::TextEdits& edits, const Problem& problem, ParserClient& passes,
                   const std::stop_token& stop) {
  return passes.ask_or_empty(
      passes::CheckPatch{problem.source.text(), problem.source.text(edits), problem.parse_options}, stop);
}

FixSites unsound_sites(const FixSites& sites, const Problem& problem, ParserClient& passes,
                       const std::stop_token& stop) {
  if (keeps_meaning(edits_of(sites), problem, passes, stop)) return {};
  if (sites.size() == 1) return sites;
  const auto middle = sites.begin() + std::ssize(sites) / 2;
  FixSites unsound = unsound_sites({sites.begin(), middle}, problem, passes, stop);
  std::ranges::move(unsound_sites({middle, sites.end()}, problem, passes, stop), std::back_inserter(unsound));
  return unsound;
}

}  // namespace clshrink
