// The parts that the pages of `profile` and `triage` share, as values for the partials of support/templates/.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "reducer/commands/profile/path.h"
#include "reducer/support/terminal/topic.h"

namespace clshrink {

// A box of the flame graph.
struct Box {
  PathStep step;
  std::size_t depth = 0;
  double start = 0;  // as a share of the whole width
};

// Each is followed by those inside it. Boxes with less than `least_share` of the code are left out.
std::vector<Box> boxes_of(const CodeTree& code, const OriginalSource& source, double least_share);

struct SourceMarks {
  std::set<OriginalSource::Line> guilty, changed;
};

// Adds "flame", and "files" with each line's share of the code. The culprits' lines are marked as guilty too.
// `profile` may be null.
void add_source_views(nlohmann::json& page, const CostProfile* profile, const OriginalSource& source,
                      SourceMarks marks);

struct Bar {
  std::string label;
  Cost cost;
  bool was_stopped = false;
  std::string remark;
};

nlohmann::json bars_view(const std::vector<Bar>& bars, bool starts_with_input = true);

nlohmann::json topics_view(const std::vector<Topic>& topics);

}  // namespace clshrink
