#include "oracle/compilers/command.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "oracle/base/errors.h"
#include "oracle/base/to_re2.h"
#include "oracle/compilers/command_options.h"
#include "oracle/worker/protocol/message.h"

namespace clshrink::oracle {
namespace {

namespace fs = std::filesystem;

constexpr const char* options_as_one_word = "\"{options}\"";

using Role = CommandOption::Role;

// Whether the option's value names something in that folder. A bare word, such as the "cl" of "-x cl", may be the name
// of a folder by chance.
bool names_a_file(Role role, const std::string& value, const fs::path& folder) {
  std::error_code ignored;
  const fs::file_status file = fs::status(folder / value, ignored);
  return !value.empty() && fs::exists(file) &&
         (fs::is_regular_file(file) || value.find_first_of("./") != std::string::npos || role == Role::include_folder ||
          role == Role::system_folder || role == Role::other_folder);
}

// The compiler runs in a scratch folder, so a file that it reads where it was typed gets an absolute path.
CommandOption anchored(CommandOption option, const fs::path& typed_in) {
  std::string& word = option.words.back();
  if (option.role == Role::output || option.role == Role::define) return option;
  if (option.role == Role::wrapper && option.value.starts_with('-')) {
    word.replace(word.size() - option.value.size(), std::string::npos,
                 anchored(read_command({option.value})[0], typed_in).words[0]);
    return option;
  }
  // An option that no table has may still be --name=FILE.
  for (const std::string& path : {option.value, word.starts_with('-') ? word.substr(word.find('=') + 1) : ""}) {
    if (!names_a_file(option.role, path, typed_in)) continue;
    word.replace(word.size() - path.size(), path.size(), typed_in / path);
    break;
  }
  return option;
}

}  // namespace

Command Command::parse(const std::string& text, const fs::path& typed_in) {
  static const RE2 shell_operator(R"([^'"\\]*(?:&&|\||;)|[\d&]?[<>].*|&)");
  Argv words;
  for (const auto& [word, spelling] : split_spelled(text, Quoting::shell)) {
    if (RE2::FullMatch(to_re2(spelling), shell_operator)) {
      throw BadInput(
          fmt::format("no shell runs --command, so its {} would be passed to the compiler as an argument. Wrap the "
                      "command in sh -c '...'.",
                      word));
    }
    words.push_back(word == "{options}" && spelling != word ? options_as_one_word : word);
  }
  if (text.find("{}") == std::string::npos)
    throw BadInput("--command needs {} where the kernel's file goes, as in --command 'clang -c {options} {}'.");
  return Command(words, typed_in);
}

Invocation Command::invoke(const Target& target, const BuildOptions& options) const {
  const bool has_local_paths = target.worker.empty() && !typed_in_.empty();
  const bool is_path = has_local_paths && words_.at(0).find('/') != std::string::npos;
  Invocation invocation{
      .command = {is_path ? fs::absolute(typed_in_ / words_[0]).lexically_normal().string() : words_.at(0)},
      .kernel_file = "kernel" + target.extension};
  // The folders of a pasted command's outputs are not in the scratch folder, and the user's files are never written.
  const bool is_known = target.extension == ".cu" || target.extension == ".hip";
  CommandOptions own = read_command(is_known ? with_outputs_here(words_) : words_);
  for (CommandOption& option : own)
    if (has_local_paths) option = anchored(option, typed_in_);
  const Argv words = oracle::words_of(own);
  for (std::size_t at = 1; at < words.size(); ++at) {
    std::string word = words[at];
    if (word == "{options}") {
      std::ranges::move(is_known ? with_outputs_here(words_of(options)) : words_of(options),
                        std::back_inserter(invocation.command));
      continue;
    }
    if (word == options_as_one_word) word = "{options}";
    word = worker::replace_all(word, "{}", fmt::format("{}/{}", worker::scratch_marker, invocation.kernel_file));
    invocation.command.push_back(worker::replace_all(word, "{options}", to_string(options)));
  }
  return invocation;
}

}  // namespace clshrink::oracle
