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

// The compiler runs in a scratch folder, so a word that names a file where it was typed is made absolute.
std::string anchored(const std::string& word, const std::string& previous, const fs::path& typed_in) {
  static const RE2 output_flag("-o|--?output(?:=.*)?|-out_dir|-MF"), folder_flag("-[ILB]|-i[a-z]+|--sysroot=?");
  static const RE2 parts("(-[ILB]|@|-[^=]*=|)([^-].*)");
  std::string flag, path;
  if (RE2::FullMatch(previous, output_flag) && previous.find('=') == std::string::npos) return word;
  if (RE2::FullMatch(word, output_flag) || word.starts_with("-D") || !RE2::FullMatch(word, parts, &flag, &path))
    return word;
  std::error_code error;
  const fs::file_status file = fs::status(typed_in / path, error);
  // A bare word, such as the "cl" of "-x cl", may be the name of a folder by chance.
  const bool meant = fs::is_regular_file(file) || path.find_first_of("./") != std::string::npos ||
                     RE2::FullMatch(flag.empty() ? previous : flag, folder_flag);
  return fs::exists(file) && meant ? flag + (typed_in / path).string() : word;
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
  const Argv words = is_known ? with_outputs_here(words_) : words_;
  std::vector<bool> is_output;
  for (const CommandOption& option : read_command(words))
    is_output.insert(is_output.end(), option.words.size(), option.role == CommandOption::Role::output);
  for (std::size_t at = 1; at < words.size(); ++at) {
    std::string word = words[at];
    if (word == "{options}") {
      std::ranges::move(is_known ? with_outputs_here(words_of(options)) : words_of(options),
                        std::back_inserter(invocation.command));
      continue;
    }
    if (word == options_as_one_word) word = "{options}";
    if (has_local_paths && !is_output[at]) word = anchored(word, words[at - 1], typed_in_);
    word = worker::replace_all(word, "{}", fmt::format("{}/{}", worker::scratch_marker, invocation.kernel_file));
    invocation.command.push_back(worker::replace_all(word, "{options}", to_string(options)));
  }
  return invocation;
}

}  // namespace clshrink::oracle
