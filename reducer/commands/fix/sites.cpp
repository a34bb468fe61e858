#include "reducer/commands/fix/sites.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <bit>
#include <ranges>

namespace clshrink {
namespace {

using passes::TextEdit;

bool is_named_in(const std::string& hints, const std::string& subject) {
  return RE2::PartialMatch(hints, R"(\b)" + RE2::QuoteMeta(subject.substr(0, subject.find('('))) + R"(\b)");
}

// Whole lines can be put in the same place in any order.
bool collide(const TextEdit& one, const TextEdit& other) {
  const auto adds_lines = [](const TextEdit& edit) { return edit.length == 0 && edit.text.ends_with('\n'); };
  if (adds_lines(one) && adds_lines(other)) return one == other;
  return one.offset <= other.offset + other.length && other.offset <= one.offset + one.length;
}

bool disturb_each_other(const FixSite& one, const FixSite& other) {
  const auto rewrites_jumps = [](const FixSite& each) {
    return each.refactoring->role == passes::Refactoring::Role::rewrites_jumps;
  };
  return one.refactoring != other.refactoring && one.site->function == other.site->function && rewrites_jumps(one) &&
         rewrites_jumps(other);
}

// By the offset of a place, and above any other suspicion. What a build has proved comes first.
std::map<passes::Index, int> suspicion_by_cost(const CostProfile& profile) {
  constexpr int proved = 20, least = 4;
  constexpr double least_saving = 0.05;
  const auto& places = profile.code.map().places;
  std::map<passes::Index, int> suspicions;
  for (const Culprit& culprit : profile.culprits) {
    for (const std::size_t place : culprit.cured ? culprit.cured->cures : Indices())
      suspicions[places[place].offset] = proved;
    int next = proved;
    for (const CodeTree::Suspect& suspect : profile.code.suspects(culprit.roots))
      if (suspect.saving >= least_saving && --next >= least) suspicions.emplace(places[suspect.place].offset, next);
  }
  return suspicions;
}

}  // namespace

FixSites sites_of(const passes::Refactoring& refactoring, const Problem& problem, const Failure& failure,
                  const CostProfile* profile) {
  const auto by_cost = profile != nullptr ? suspicion_by_cost(*profile) : std::map<passes::Index, int>();
  const OriginalSource& source = problem.source;
  const std::string hints = failure.hints();
  std::set<std::string> suspects;
  for (const auto& function : source.outline().functions) {
    if (!source.lines_within(function, problem.surviving_lines).empty() || is_named_in(hints, function.name))
      suspects.insert(function.name);
  }
  FixSites sites;
  for (const auto& site : refactoring.sites) {
    // A header that is included twice may mean something else each time.
    if (!refactoring.is_hint() && source.is_pasted_twice(site.offset)) continue;
    int suspicion = suspects.contains(site.function) ? 1 : 0;
    if (problem.surviving_lines.contains(source.line_at(site.offset))) suspicion = 2;
    if (site.subject.ends_with(')') && is_named_in(hints, site.subject)) suspicion = 3;
    if (refactoring.role == passes::Refactoring::Role::hint && by_cost.contains(site.offset))
      suspicion = by_cost.at(site.offset);
    sites.push_back({suspicion, &refactoring, &site});
  }
  std::ranges::sort(sites);
  return sites;
}

FixSites compatible(const FixSites& sites) {
  FixSites kept;
  passes::TextEdits taken;
  for (const FixSite& each : std::views::reverse(sites)) {
    const passes::TextEdits& edits = each.site->edits;
    if (std::ranges::find_first_of(edits, taken, collide) != edits.end() ||
        std::ranges::any_of(kept, std::bind_front(disturb_each_other, each)))
      continue;
    taken.insert(taken.end(), edits.begin(), edits.end());
    kept.push_back(each);
  }
  return {kept.rbegin(), kept.rend()};
}

passes::TextEdits edits_of(const FixSites& sites) {
  passes::TextEdits edits;
  for (const FixSite& each : sites) edits.insert(edits.end(), each.site->edits.begin(), each.site->edits.end());
  return edits;
}

std::string in_words(const FixSites& sites, const OriginalSource& source) {
  constexpr std::size_t max_named = 8;
  if (sites.size() > max_named) return fmt::format("in {} places", sites.size());
  Argv names;
  for (const FixSite& each : sites)
    names.push_back(fmt::format("{} at {}", each.site->subject, source.in_words({source.line_at(each.site->offset)})));
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace clshrink
