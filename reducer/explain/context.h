// The parts of an explanation. Each reads the context, and fills in its own fields.
#pragma once

#include <functional>

#include "reducer/explain/explanation.h"
#include "reducer/explain/original_source.h"

namespace clshrink {

struct ExplainContext {
  const SavedResult& reduced;
  const OriginalSource& original;
  std::vector<Origin> origins;
  passes::Traits traits;  // of the reduced kernel
  ParserClient& passes;
  std::function<void(const std::string&)> announce;
  std::stop_token stop;

  // The lines of the original from which more than brackets are left.
  std::set<OriginalSource::Line> surviving_lines() const;
  bool has_survived(const passes::Outline::Function& function, const std::set<OriginalSource::Line>& surviving) const;
  // Where a place in the reduced kernel came from.
  OriginalSource::Line origin_of(passes::Index offset) const;
};

void find_sources(const ExplainContext& context, Explanation& explanation);
void find_needed_constructs(const ExplainContext& context, Explanation& explanation);
// Gives the edits that were seen to cure the original.
std::set<passes::TextEdit> find_multipliers(const ExplainContext& context, Explanation& explanation);
void compare_targets(const ExplainContext& context, const std::vector<oracle::Target>& named, Explanation& explanation);
// `promising` edits are tried first.
void find_workarounds(const ExplainContext& context, const std::set<passes::TextEdit>& promising,
                      Explanation& explanation);
void measure_growth(const ExplainContext& context, Explanation& explanation);

}  // namespace clshrink
