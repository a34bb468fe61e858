#include "reducer/engine/input/build_line.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <boost/algorithm/string.hpp>

#include "oracle/base/errors.h"
#include "oracle/base/paths.h"
#include "oracle/base/text.h"
#include "oracle/compilers/command.h"
#include "oracle/compilers/command_options.h"
#include "reducer/engine/builds/toolkit_command.h"
#include "reducer/support/storage/files.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;
using Role = oracle::CommandOption::Role;

// CMake puts nvcc's folders into a file of options.
Argv with_option_files(const Argv& words, const fs::path& folder, int depth = 0) {
  constexpr int max_depth = 8;
  Argv all;
  for (const auto& [role, value, spelling] : oracle::read_command(words)) {
    Argv files;
    if (role == Role::options_file) boost::split(files, value, boost::is_any_of(spelling[0][0] == '@' ? "" : ","));
    if (files.empty()) all.insert(all.end(), spelling.begin(), spelling.end());
    for (const std::string& file : files) {
      if (depth == max_depth) throw BadInput(fmt::format("the file of options {} includes itself.", file));
      std::string text = read_file(folder / file);
      boost::erase_first(text, "\xEF\xBB\xBF");
      std::ranges::move(with_option_files(split_words(text), folder, depth + 1), std::back_inserter(all));
    }
  }
  return all;
}

// Without the progress that Ninja and Make put first, and without redirections.
std::vector<Argv> commands_in(std::string text) {
  static const RE2 progress(R"(^\s*(\[[\d/% ]+\]|\$) )"), continuation(R"(\\\r?\n)"), separator(R"(&&|\|\|?|;)"),
      redirection(R"([\d&]?[<>]+(.*))");
  RE2::Replace(&text, progress, "");
  RE2::GlobalReplace(&text, continuation, " ");
  std::vector<Argv> commands(1);
  bool is_redirected_to = false;
  for (auto [word, spelled] : split_spelled(text, Quoting::shell)) {
    const std::string spelling(spelled);
    std::string file;
    if (std::exchange(is_redirected_to, false)) continue;
    if (RE2::FullMatch(spelling, separator)) {
      commands.emplace_back();
    } else if (RE2::FullMatch(spelling, redirection, &file)) {
      is_redirected_to = file.empty();
    } else if (spelling.ends_with(';') && !spelling.ends_with("\\;")) {
      commands.back().push_back(word.substr(0, word.size() - 1));
      commands.emplace_back();
    } else {
      commands.back().push_back(std::move(word));
    }
  }
  return commands;
}

// After -x, a source may have any name.
Argv sources_in(const Argv& words, const fs::path& folder) {
  const oracle::CommandOptions options = oracle::read_command(words);
  Argv sources;
  bool has_language = false;
  for (std::size_t at = 1; at < options.size(); ++at) {
    const auto& [role, value, spelling] = options[at];
    has_language |= role == Role::language;
    std::error_code ignored;
    if (role == Role::operand && std::ranges::count(sources, value) == 0 &&
        (oracle::is_source_file(value) || (has_language && fs::is_regular_file(folder / value, ignored))))
      sources.push_back(value);
  }
  return sources;
}

}  // namespace

BuildLine build_line_of(const Argv& words, const fs::path& folder, const fs::path& source) {
  static const RE2 assignment(R"((?s)([A-Za-z_]\w*)=(.*))", RE2::Latin1);
  static const RE2 cache("s?ccache|buildcache");  // it would answer in the compiler's place
  BuildLine line{.folder = folder, .source = source};
  auto program = words.begin();
  for (std::string name, value; program != words.end(); ++program) {
    if (RE2::FullMatch(*program, assignment, &name, &value)) {
      line.variables[name] = value;
    } else if (!RE2::FullMatch(file_name_in(*program), cache)) {
      break;
    }
  }
  line.words = with_option_files({program, words.end()}, folder);
  return line;
}

BuildLine read_build_line(const std::string& text, fs::path folder, const fs::path& source) {
  const std::vector<Argv> commands = commands_in(text);
  for (const Argv& words : commands) {
    if (words.size() == 2 && words[0] == "cd") folder = absolute_path(folder / words[1]);
    BuildLine line = build_line_of(words, folder, source);
    const Argv sources = sources_in(line.words, folder);
    if (!source.empty() && (!sources.empty() || &words == &commands.back())) return line;
    if (sources.empty()) continue;
    if (sources.size() > 1) {
      throw BadInput(fmt::format("the command compiles several files: {}. Leave only the one that fails in it.",
                                 fmt::join(sources, ", ")));
    }
    line.source = folder == fs::current_path() ? fs::path(sources[0]) : folder / sources[0];
    if (fs::exists(line.source)) return line;
    throw BadInput(fmt::format("the command compiles {}, which is not in {}. Run clshrink where the build ran it.",
                               sources[0], folder.string()));
  }
  throw BadInput(
      "the command after -- names no source file. Paste the line that runs the compiler, as `make VERBOSE=1` or "
      "`ninja -v` prints it, and put it in quotes if it has && or ;.");
}

void use_build_line(BuildSpec& spec, const BuildLine& line) {
  // The toolkit's headers are not pasted in, and have warnings unless their folder is named as the system's.
  const bool has_werror = read_toolkit_command(line.words).are_warnings_errors;
  Argv command;
  BuildOptions options;
  for (const auto& [role, value, words] : oracle::read_command(oracle::plainly_spelled(line.words, line.words))) {
    std::error_code ignored;
    const bool is_source = role == Role::operand && fs::equivalent(line.folder / value, line.source, ignored);
    if (is_source || role == Role::output || role == Role::precompiled_header) continue;
    if (role == Role::system_folder && has_werror) {
      command.insert(command.end(), {"-isystem", line.folder / value});
    } else if (const BuildOptions read = options_from(words); read.front().kind != BuildOption::Kind::other) {
      options = options + read;
    } else {
      command.insert(command.end(), words.begin(), words.end());
    }
  }
  if (command.empty()) throw BadInput(fmt::format("the command for {} is empty.", line.source.string()));
  command.insert(command.end(), {"{options}", "{}"});
  spec.target.compiler = oracle::Command(command, line.folder);
  spec.options =
      with_header_paths(options, [&](const std::string& path) { return (line.folder / path).string(); }) + spec.options;
  for (const auto& [name, value] : line.variables) {
    spec.target.environment[name] = value;
    spec.target.added_variables.insert(name);
  }
}

}  // namespace clshrink
