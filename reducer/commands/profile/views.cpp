#include "reducer/commands/profile/views.h"

#include <algorithm>

#include "reducer/commands/profile/words.h"

namespace clshrink {
namespace {

using nlohmann::json;
using Line = OriginalSource::Line;

std::string percent(double share) { return fmt::format("{:.2f}%", 100 * std::clamp(share, 0.0, 1.0)); }
std::string anchor_of(const Line& line) { return fmt::format("line-{}-{}", line.first, line.second); }

// A loop that stays rolled multiplies nothing, so what it holds stands in its place.
void add_boxes(const std::vector<CodeTree::Node>& nodes, Box around, double least_share, const CodeTree& code,
               const OriginalSource& source, std::vector<Box>& boxes) {
  constexpr std::size_t max_depth = 24;
  for (const CodeTree::Node& node : nodes) {
    const Box box{step_for(node, around.step.copies, code, source), around.depth, around.start};
    if (box.step.share < least_share || box.depth == max_depth) return;
    const bool is_shown = box.step.kind != passes::CodeMap::Kind::loop || box.step.count > 1;
    if (is_shown) boxes.push_back(box);
    add_boxes(code.inside(node), {box.step, box.depth + (is_shown ? 1 : 0), box.start}, least_share, code, source,
              boxes);
    around.start += box.step.share;
  }
}

json flame_view(const std::vector<Box>& boxes, const std::set<std::size_t>& culprits, const OriginalSource& source) {
  constexpr std::size_t row_pixels = 24;
  json view{{"height", 0}, {"boxes", json::array()}};
  for (const auto& [step, depth, start] : boxes) {
    const bool is_loop = step.kind == passes::CodeMap::Kind::loop;
    // A box has little room, and its title has the whole name.
    const std::string plain = without_template_arguments(step.function);
    const std::string name =
        is_loop ? fmt::format("loop, line {}", step.line.second) : plain.substr(plain.rfind(':') + 1);
    view["boxes"].push_back(
        {{"label", name + (std::round(step.count) > 1 ? " × " + amount_in_words(step.count) : "")},
         {"title",
          fmt::format("{} at {}: {:.1f}% of the code, in {} {}", step.function, source.in_words({step.line}),
                      100 * step.share, amount_in_words(step.copies), std::round(step.copies) > 1 ? "copies" : "copy")},
         {"kind", culprits.contains(step.place) ? "culprit"
                  : is_loop                     ? "loop"
                                                : "call"},
         {"anchor", anchor_of(step.line)},
         {"left", percent(start)},
         {"width", percent(step.share)},
         {"top", depth * row_pixels}});
    view["height"] = std::max(view["height"].get<std::size_t>(), (depth + 1) * row_pixels);
  }
  return boxes.empty() ? json() : view;
}

// The lines of each file that are `wanted`, with a few around them. The first are the most wanted.
json files_view(const OriginalSource& source, const std::vector<Line>& wanted, const SourceMarks& marks,
                const std::map<Line, double>& shares) {
  constexpr unsigned context = 3;
  constexpr std::size_t max_lines = 1500;  // the page stays quick to open
  std::set<Line> shown;
  for (const auto& [file, line] : wanted)
    for (unsigned near = line - std::min(line, context); near <= line + context && shown.size() < max_lines; ++near)
      shown.insert({file, near});
  json files = json::array();
  Line last{SIZE_MAX, 0};
  for (const Line& line : shown) {
    const std::optional<std::string> text = source.text_of(line);
    if (!text) continue;
    if (line.first != last.first) files.push_back({{"path", source.path_of(line).string()}, {"rows", json::array()}});
    const double share = shares.contains(line) ? std::min(shares.at(line), 1.0) : 0;
    files.back()["rows"].push_back({{"number", line.second},
                                    {"anchor", anchor_of(line)},
                                    {"code", *text},
                                    {"share", share < 0.005 ? "" : fmt::format("{:.0f}%", 100 * share)},
                                    {"width", percent(share)},
                                    {"is_guilty", marks.guilty.contains(line)},
                                    {"is_changed", marks.changed.contains(line)},
                                    {"follows_gap", line.first == last.first && line.second > last.second + 1}});
    last = line;
  }
  return files;
}

}  // namespace

std::vector<Box> boxes_of(const CodeTree& code, const OriginalSource& source, double least_share) {
  std::vector<Box> boxes;
  add_boxes(code.nodes_for(code.all_roots()), {}, least_share, code, source, boxes);
  return boxes;
}

void add_source_views(json& page, const CostProfile* profile, const OriginalSource& source, SourceMarks marks) {
  constexpr double least_share = 0.004;
  std::vector<Line> wanted(marks.changed.begin(), marks.changed.end());
  std::map<Line, double> shares;
  if (profile != nullptr) {
    const CodeTree& code = profile->code;
    std::set<std::size_t> culprits;
    for (const Culprit& culprit : profile->culprits) {
      if (culprit.cured) culprits.insert(culprit.cured->cures.begin(), culprit.cured->cures.end());
      if (culprit.without_roots || culprit.alone) culprits.insert(code.nodes_for(culprit.roots).front().place);
    }
    for (const std::size_t place : culprits)
      marks.guilty.insert(wanted.emplace_back(source.line_at(code.map().places[place].offset)));
    const std::vector<Box> boxes = boxes_of(code, source, least_share);
    page["flame"] = flame_view(boxes, culprits, source);
    for (const Box& box : boxes) wanted.push_back(box.step.line);
    const double whole = code.size_of(code.all_roots());
    for (const auto& [offset, size] : code.sizes_of_statements()) shares[source.line_at(offset)] += size / whole;
    for (const auto& [line, share] : shares)
      if (share >= least_share) wanted.push_back(line);
  }
  wanted.insert(wanted.end(), marks.guilty.begin(), marks.guilty.end());
  page["files"] = files_view(source, wanted, marks, shares);
  page["has_files"] = !page["files"].empty();
}

json bars_view(const std::vector<Bar>& bars, bool starts_with_input) {
  const auto width = [&](Resource resource, const Bar& bar) {
    const auto amount = [&](const Bar& each) { return amount_of(resource, each.cost); };
    return percent(amount(bar) / std::max(amount(*std::ranges::max_element(bars, {}, amount)), 1e-9));
  };
  json rows = json::array();
  for (const Bar& bar : bars) {
    const char* over = bar.was_stopped ? "over " : "";
    rows.push_back({{"label", bar.label},
                    {"remark", bar.remark},
                    {"kind", rows.empty() && starts_with_input ? "before"
                             : bar.was_stopped                 ? "stopped"
                                                               : "after"},
                    {"time", over + to_string(bar.cost.cpu_time)},
                    {"memory", over + to_string(bar.cost.memory)},
                    {"time_width", width(Resource::time, bar)},
                    {"memory_width", width(Resource::memory, bar)}});
  }
  return {{"rows", rows}};
}

// Neighbouring lines of code are one block.
json topics_view(const std::vector<Topic>& topics) {
  json view = json::array();
  for (const auto& [heading, lines] : topics) {
    json& blocks = view.emplace_back(json{{"heading", heading}, {"blocks", json::array()}})["blocks"];
    for (const std::string& line : lines) {
      const bool is_code = line.starts_with("  ");
      if (is_code && !blocks.empty() && blocks.back()["is_code"]) {
        blocks.back()["text"].get_ref<std::string&>() += '\n' + line;
      } else {
        blocks.push_back({{"text", line}, {"is_code", is_code}});
      }
    }
  }
  return view;
}

}  // namespace clshrink
