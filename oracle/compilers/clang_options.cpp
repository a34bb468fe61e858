#include "oracle/compilers/clang_options.h"

#include <map>

namespace clshrink::oracle {
namespace {

struct Row {
  std::string_view spelling, id, kind, alias, visibility;
  unsigned values;
};

const std::map<std::string_view, Row>& rows_by_spelling() {
  static constexpr Row rows[] = {
#define OPTION(prefixes, spelling, id, kind, group, alias, alias_values, flags, visibility, values, ...) \
  {spelling, #id, #kind, #alias, #visibility, values},
#include <clang/Driver/Options.inc>
#undef OPTION
  };
  static const auto known = [] {
    std::map<std::string_view, Row> found;
    for (const Row& row : rows) {
      const auto is_for = [&](const char* tool) { return row.visibility.find(tool) != std::string_view::npos; };
      if (row.kind != "Group" && (is_for("DefaultVis") || is_for("CC1Option"))) found.emplace(row.spelling, row);
    }
    return found;
  }();
  return known;
}

}  // namespace

std::optional<ClangOption> clang_option(std::string_view word) {
  for (std::string_view start = word; start.size() > 1; start.remove_suffix(1)) {
    const auto found = rows_by_spelling().find(start);
    if (found == rows_by_spelling().end()) continue;
    const Row& row = found->second;
    const bool is_whole = start == word;
    if (!is_whole && row.kind.find("Joined") == std::string_view::npos) continue;
    const bool has_next = row.kind == "JoinedAndSeparate" || (is_whole && row.kind.ends_with("Separate"));
    return ClangOption{row.spelling, row.alias == "INVALID" ? row.id : row.alias, has_next ? 1 : row.values};
  }
  return std::nullopt;
}

}  // namespace clshrink::oracle
