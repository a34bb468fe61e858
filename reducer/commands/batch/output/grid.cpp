#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "reducer/commands/batch/output/summary.h"

namespace clshrink::batch {
namespace {

using nlohmann::json;

struct GridRow {
  const json* first = nullptr;
  std::map<std::string, const json*> cells;  // by target
  int urgency = 0;                           // 0 if all is well
  json history = json::array();
};

int urgency_of(const json& entry) {
  const std::string change = entry.value("change", "");
  if (change == "new") return 3;
  if (change == "changed" || change == "fixed") return 2;
  return entry["status"] == "builds" || entry["status"] == "unchecked" ? 0 : 1;
}

std::vector<GridRow> rows_of(const json& summary) {
  std::vector<GridRow> rows;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  const auto row_of = [&](const json& item) -> GridRow& {
    const auto [place, is_new] =
        places.try_emplace({item["input"].get<std::string>(), item["options"].get<std::string>()}, rows.size());
    return is_new ? rows.emplace_back(GridRow{&item}) : rows[place->second];
  };
  for (const json& entry : summary["entries"]) {
    if (entry["target"] == "") continue;
    GridRow& row = row_of(entry);
    row.cells[entry["target"]] = &entry;
    row.urgency = std::max(row.urgency, urgency_of(entry));
  }
  for (const json& versions : summary["versions"]) row_of(versions).history = versions["history"];
  std::ranges::stable_sort(rows, std::greater(), &GridRow::urgency);
  return rows;
}

// Every key is set, since a template would look for a missing one in the section around it.
json cell_view(const json& entry) {
  const std::string change = entry.value("change", "");
  return {{"status", entry["status"]},
          {"now", entry["now"]},
          {"finding", entry.value("finding", json(false))},
          {"change", change == "same" ? "" : change}};
}

json table_view(std::span<const GridRow> rows, const json& targets, bool is_open) {
  constexpr std::size_t max_cells = 5000;  // the page stays quick to open
  const std::size_t shown = std::min(rows.size(), 1 + max_cells / targets.size());
  json table{{"count", rows.size()},
             {"is_open", is_open},
             {"left_out", shown < rows.size() ? json(rows.size() - shown) : json(false)},
             {"rows", json::array()}};
  for (const GridRow& row : rows.first(shown)) {
    json cells = json::array();
    for (const json& target : targets) {
      const auto cell = row.cells.find(target["target"]);
      cells.push_back(cell == row.cells.end() ? json{{"status", false}} : cell_view(*cell->second));
    }
    table["rows"].push_back({{"input", row.first->at("input")},
                             {"options", row.first->at("options")},
                             {"history", row.history},
                             {"cells", std::move(cells)}});
  }
  return table;
}

}  // namespace

json grid_of(const json& summary) {
  const json& targets = summary["targets"];
  if (targets.size() < 2) return false;
  const std::vector<GridRow> rows = rows_of(summary);
  const auto quiet = std::ranges::find(rows, 0, &GridRow::urgency);
  json tables = json::array();
  if (quiet != rows.begin()) tables.push_back(table_view({rows.begin(), quiet}, targets, true));
  if (quiet != rows.end()) tables.push_back(table_view({quiet, rows.end()}, targets, false));
  return {{"targets", targets}, {"tables", tables}};
}

}  // namespace clshrink::batch
