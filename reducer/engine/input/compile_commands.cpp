#include "reducer/engine/input/compile_commands.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "oracle/base/errors.h"
#include "oracle/base/paths.h"
#include "reducer/support/storage/files.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;

fs::path real_path(const fs::path& path) {
  std::error_code ignored;  // a database may name files that are out of our reach
  return fs::weakly_canonical(fs::absolute(path), ignored);
}

}  // namespace

CompileCommands::CompileCommands(const fs::path& database)
    : file_(fs::is_directory(database) ? database / "compile_commands.json" : database) {
  try {
    for (const auto& entry : nlohmann::json::parse(read_file(file_)).get<std::vector<nlohmann::json>>()) {
      const fs::path folder = absolute_path(file_.parent_path() / entry.at("directory").get<std::string>());
      Entry read =
          entry.contains("arguments") ? Entry{folder, entry["arguments"]} : Entry{folder, {}, entry.at("command")};
      // Ninja lists its phony targets too.
      if (!read.arguments.empty() || !read.command.empty())
        entries_.emplace(real_path(folder / entry.at("file").get<std::string>()), std::move(read));
    }
  } catch (const nlohmann::json::exception& error) {
    throw BadInput(fmt::format("{} is not a compilation database: {}", file_.string(), error.what()));
  }
}

std::vector<BuildLine> CompileCommands::commands_for(const fs::path& source) const {
  std::vector<BuildLine> lines;
  const auto [first, end] = entries_.equal_range(real_path(source));
  for (const auto& [folder, arguments, command] : std::ranges::subrange(first, end) | std::views::values)
    lines.push_back(command.empty() ? build_line_of(arguments, folder, source)
                                    : read_build_line(command, folder, source));
  if (!lines.empty()) return lines;
  throw BadInput(
      fmt::format("{} has no command for {}. Give the source file that is compiled, not a header, or run CMake again.",
                  file_.string(), source.string()));
}

}  // namespace clshrink
