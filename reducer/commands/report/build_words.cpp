#include "reducer/commands/report/build_words.h"

#include <re2/re2.h>
#include <unistd.h>

#include <boost/algorithm/string.hpp>

#include "oracle/base/to_re2.h"
#include "oracle/compilers/command.h"
#include "oracle/compilers/command_options.h"
#include "reducer/commands/report/public_words.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;
using oracle::has_placeholder;
using Place = BuildWord::Place;
using PartKind = BuildWord::Part::Kind;
using Parts = std::vector<BuildWord::Part>;

constexpr const char* architecture = R"((?:sm|compute|lto)_\d+[a-z]?|gfx\d[0-9a-f]{2,3})";

// An option that a vendor expects to see: the mode, the optimiser, the standard and the architecture.
bool is_plain_option(const std::string& option) {
  static const RE2 plain(
      R"(-[cSwgG]|-O[0-3sz]|--?(?:ptx|cubin|fatbin|dc|genco|emit-llvm|(?:cuda|offload)-device-only)|-cl-[a-z0-9-]+)"
      R"(|--?(?:x|std|cl-std|target|mcpu|march|arch|code|gencode|generate-code|gpu-architecture|gpu-code|offload-arch)"
      R"(|cuda-gpu-arch)=[\w+.,=:\[\]-]+)");
  static const RE2 chip(architecture), long_number(R"(\d{5})");
  std::string rest = option.substr(option.find('=') + 1);
  RE2::GlobalReplace(&rest, chip, "");
  return RE2::FullMatch(option, plain) && !RE2::PartialMatch(rest, long_number) && has_only_ordinary_words(rest);
}

bool is_on_path(const std::string& name) {
  Argv folders;
  if (const char* path = std::getenv("PATH")) boost::split(folders, path, boost::is_any_of(":"));
  std::error_code ignored;
  return std::ranges::any_of(folders, [&](const fs::path& folder) {
    return fs::is_regular_file(folder / name, ignored) && access((folder / name).c_str(), X_OK) == 0;
  });
}

class WordCutter {
 public:
  explicit WordCutter(fs::path folder) : folder_(std::move(folder)) {}

  // A word may be a whole command itself, as for `sh -c`, or a list of options, as for -Xcompiler.
  Parts parts_of(const std::string& word, bool follows_flag) const {
    static const RE2 with_spaces(R"((-[A-Z]|@|-[\w-]+=|)([^-].* .*))", RE2::Latin1);
    static const RE2 piece(R"((\{options\}|[\s,=:;'"<>|&(){}])|((?:(?:-[A-Z])?[A-Za-z]:\\)?[^\s,=:;'"<>|&(){}]+))",
                           RE2::Latin1);
    static const RE2 on_windows(R"([A-Za-z]:\\[^{]*)", RE2::Latin1);
    std::string flag, path;
    if (RE2::FullMatch(word, with_spaces, &flag, &path) && (is_here(path) || RE2::FullMatch(path, on_windows)))
      return {{PartKind::fixed, flag}, {PartKind::file, path}};

    Parts parts;
    bool is_value = follows_flag && word.find(' ') == std::string::npos;
    std::string sign, text;
    for (re2::StringPiece rest(word); RE2::Consume(&rest, piece, &sign, &text);) {
      if (text.empty()) {
        parts.push_back({PartKind::fixed, sign});
        is_value = sign == "=" || (is_value && sign.find_first_of(";|&(") == std::string::npos);
      } else {
        add_piece(text, is_value, parts);
        is_value = text.starts_with('-');
      }
    }
    return parts;
  }

 private:
  bool is_here(const std::string& path) const {
    std::error_code ignored;
    return fs::exists(folder_ / path, ignored);
  }

  // A bare word, such as the "cl" of "-x cl", may be the name of a folder by chance.
  bool is_file(const std::string& text, bool may_be_folder) const {
    static const RE2 path(R"([^\d-].*[/\\].*|[/\\].*)", RE2::Latin1);
    std::error_code ignored;
    return RE2::FullMatch(text, path) ||
           (!text.empty() && is_here(text) && (may_be_folder || !fs::is_directory(folder_ / text, ignored)));
  }

  void add_piece(const std::string& piece, bool is_value, Parts& parts) const {
    static const RE2 joined(R"((-[DUILB]|@)(.*))", RE2::Latin1), before_path(R"((-[\w-]+)([/\\.~].*))", RE2::Latin1);
    std::string flag, text = piece;
    if (RE2::FullMatch(piece, joined, &flag, &text)) {
      parts.push_back({PartKind::fixed, flag});
    } else if (RE2::FullMatch(piece, before_path, &flag, &text) || piece.starts_with('-')) {
      if (flag.empty()) std::swap(flag, text);
      parts.push_back({has_only_ordinary_words(flag) ? PartKind::fixed : PartKind::flag, flag});
    }
    const bool is_macro = flag == "-D" || flag == "-U";
    if (!is_macro && is_file(text, !flag.empty())) {
      parts.push_back({PartKind::file, text});
    } else if (flag.empty() && (oracle::is_known_compiler(text) || is_public_tool(text))) {
      parts.push_back({PartKind::fixed, text});
    } else if (flag.empty() && !is_value && is_on_path(text)) {
      parts.push_back({PartKind::program, text});
    } else {
      add_names_and_numbers(text, parts);
    }
  }

  static void add_names_and_numbers(const std::string& text, Parts& parts) {
    static const RE2 token("(?s)(" + number_pattern + R"()|([\w\x80-\xff]+)|(.))", RE2::Latin1), chip(architecture);
    std::string number, name, sign;
    for (re2::StringPiece rest(text); RE2::Consume(&rest, token, &number, &name, &sign);) {
      const bool is_name = !name.empty() && !RE2::FullMatch(name, chip);
      parts.push_back({is_name          ? PartKind::name
                       : number.empty() ? PartKind::fixed
                                        : PartKind::number,
                       number + name + sign});
    }
  }

  fs::path folder_;
};

struct WordList {
  WordCutter cutter;
  BuildWords words;

  void add_command(const Argv& command) {
    if (command.empty()) return;
    const std::size_t compiler = is_public_tool(command[0]) ? 0 : oracle::place_of_compiler(command);
    for (std::size_t at = 0; at < compiler; ++at)
      words.push_back({.option = 0, .parts = {{at == 0 ? PartKind::program : PartKind::for_launcher, command[at]}}});
    words.push_back({.parts = {{PartKind::program, command[compiler]}}});
    add_options({command.begin() + static_cast<std::ptrdiff_t>(compiler) + 1, command.end()}, Place::command);
  }

  // A flag that no table has is taken to own an operand after it. A wrong guess only keeps more words, and those still
  // lose their names and numbers.
  void add_options(const Argv& given, Place place) {
    const oracle::CommandOptions options = oracle::read_command(given);
    for (auto option = options.begin(); option != options.end(); ++option) {
      Argv own = option->words;
      const std::string word = own.front();
      const auto next = option + 1;
      if (own.size() == 1 && word.starts_with('-') && word.find('=') == std::string::npos && !is_plain_option(word) &&
          next != options.end() && next->role == oracle::CommandOption::Role::operand && !has_placeholder(next->value))
        own.push_back((++option)->value);
      if (is_plain_option(boost::join(own, "="))) {
        for (const std::string& each : own) words.push_back({.place = place, .parts = {{PartKind::fixed, each}}});
        continue;
      }
      BuildWord first{.place = place, .parts = cutter.parts_of(word, false)};
      if (std::ranges::none_of(own, has_placeholder)) first.option = words.size();
      if (!first.parts.empty() && first.parts[0].kind == PartKind::flag) first.parts[0].kind = PartKind::fixed;
      words.push_back(first);
      for (std::size_t at = 1; at < own.size(); ++at)
        words.push_back({place, "", first.option, cutter.parts_of(own[at], true)});
    }
  }

  void add_variables(const oracle::Target& target) {
    for (const auto& [name, value] : target.environment) {
      // No build can show that such a variable is needless, since the worker's command sets it again.
      const auto sets_it = [prefix = name + '='](const std::string& word) { return word.starts_with(prefix); };
      BuildWord word{Place::variable, name, words.size(), cutter.parts_of(value, true)};
      if (std::ranges::any_of(target.worker, sets_it)) word.option.reset();
      words.push_back(word);
    }
  }

  void add_extension(const oracle::Target& target) {
    if (std::ranges::count(language_of(target).extensions, target.extension) == 0)
      words.push_back({Place::extension, "", words.size(), {{PartKind::fixed, target.extension}}});
  }
};

}  // namespace

std::string BuildWord::text() const {
  std::string whole;
  for (const Part& part : parts) whole += part.text;
  return whole;
}

BuildWords build_words_of(const ReportData& data) {
  const oracle::Target& target = data.target;
  WordList list{WordCutter(target.compiler->users_folder())};
  list.add_command(target.compiler->users_words());
  list.add_options(words_of(data.options), Place::options);
  list.add_options(target.link_options.value_or(Argv{}), Place::link_options);
  list.add_variables(target);
  list.add_extension(target);
  return list.words;
}

ReportData with_build_words(ReportData data, const BuildWords& words, const fs::path& folder) {
  oracle::Target& target = data.target;
  const passes::Language& language = language_of(target);
  if (std::ranges::count(language.extensions, target.extension) == 0) target.extension = language.extension();
  target.environment.clear();
  std::map<Place, Argv> lists;
  for (const BuildWord& word : words) {
    const std::string text = word.text();
    if (word.place == Place::variable) target.environment[word.variable] = text;
    if (word.place == Place::extension) target.extension = text;
    if (!text.empty() || word.parts.empty()) lists[word.place].push_back(text);
  }
  if (!lists[Place::command].empty()) target.compiler = oracle::Command(lists[Place::command], folder);
  // A driver may care how its options are quoted.
  if (lists[Place::options] != words_of(data.options)) data.options = options_from(lists[Place::options]);
  if (target.link_options) target.link_options = lists[Place::link_options];
  return data;
}

}  // namespace clshrink
