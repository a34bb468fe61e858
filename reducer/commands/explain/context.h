// The parts of an explanation. Each reads the context, and fills in its own fields.
#pragma once

#include <functional>

#include "reducer/commands/explain/explanation.h"
#include "reducer/engine/problem/problem.h"

namespace clshrink {

struct ExplainContext {
  const SavedResult& reduced;
  const Problem& problem;
  const OriginalSource& original;
  std::vector<Origin> origins;
  passes::Traits traits;  // of the reduced kernel
  ParserClient& passes;
  std::function<void(const std::string&)> announce;
  std::stop_token stop;
  unsigned jobs = 1;

  // Where a place in the reduced kernel came from.
  OriginalSource::Line origin_of(passes::Index offset) const;
  // Whether clshrink wrote the code at that place, as it does the loop that repeats a blow-up's code.
  bool is_made_up(passes::Index offset) const;
  // With its journal in the result's folder.
  std::unique_ptr<Runner> runner_for(const oracle::Target& target) const;
};

void find_sources(const ExplainContext& context, Explanation& explanation);
void find_needed_constructs(const ExplainContext& context, Explanation& explanation);
void compare_targets(const ExplainContext& context, const std::vector<oracle::Target>& named, Explanation& explanation);
// Saves the table of versions.h.
void compare_versions(const ExplainContext& context, const std::vector<oracle::Target>& drivers,
                      Explanation& explanation);

}  // namespace clshrink
