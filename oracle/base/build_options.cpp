#include "oracle/base/build_options.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "oracle/base/errors.h"

namespace clshrink {
namespace {

using Kind = BuildOption::Kind;

constexpr std::pair<std::string_view, Kind> flags_with_a_value[] = {
    {"-D", Kind::define},
    {"-U", Kind::undefine},
    {"-I", Kind::include_folder},
    {"-isystem", Kind::include_folder},
    {"-isystem=", Kind::include_folder},  // nvcc's spellings
    {"--include-path=", Kind::include_folder},
    {"-iquote", Kind::include_folder},
    {"-idirafter", Kind::include_folder},
    {"-include", Kind::forced_header},
};

// Double quotes work on most drivers, and some accept them only around the value: -I"my kernels" -DT="unsigned int"
std::string quote_for_driver(const std::string& word) {
  const std::size_t special = word.find_first_of(" \t\n\v\f\r\"'\\");
  const bool plain = word.find_first_of(" \t\n\v\f\r\"'") == std::string::npos && !word.ends_with('\\');
  if (plain && !word.empty()) return word;
  const std::size_t equals = word.find('=');
  const std::size_t start = word.starts_with("-I") ? 2 : equals < special ? equals + 1 : 0;
  const std::size_t end = word.find_last_not_of('\\') + 1;  // a last backslash would escape the closing quote
  const std::string inside = boost::replace_all_copy(word.substr(start, end - start), "\"", "\\\"");
  return word.substr(0, start) + '"' + inside + '"' + (end < word.size() ? "'" + word.substr(end) + "'" : "");
}

void append_text(std::string& text, const std::string& more) {
  const bool is_spaced = text.empty() || more.find_first_of(" \t\n\v\f\r") == 0;
  text += is_spaced ? more : ' ' + more;
}

// The word is a new option, or the value of a flag that came alone.
void add_word(BuildOptions& options, const std::string& word, const std::string& text) {
  const bool is_value = !options.empty() && options.back().kind != Kind::other && options.back().value.empty() &&
                        options.back().words.size() == 1;
  // As in -Xptxas -DX, where it is for another program.
  const bool is_passed_on = !options.empty() && options.back().kind == Kind::other &&
                            options.back().value.starts_with("-X") &&
                            options.back().value.find('=') == std::string::npos;
  BuildOption& option = is_value ? options.back() : options.emplace_back();
  option.value = word;
  option.words.push_back(word);
  append_text(option.text, text);
  for (const auto& [flag, kind] : flags_with_a_value) {
    if (is_value || is_passed_on || !word.starts_with(flag) || word.starts_with("-include-")) continue;
    option.kind = kind;
    option.value = word.substr(flag.size());
  }
}

bool has_shell_quoting(const SpelledWord& spelled) {
  const auto count = [](std::string_view text) { return std::ranges::count(text, '\''); };
  return count(spelled.spelling) != count(spelled.word) || spelled.spelling.find("\\ ") != std::string_view::npos ||
         spelled.spelling.starts_with("\"-");
}

BuildOptions parse_string(std::string_view text, bool is_typed) {
  BuildOptions options;
  const char* done = text.data();
  for (const SpelledWord& spelled : split_spelled(text, Quoting::build_options)) {
    std::string gap(done, spelled.spelling.data());
    if (gap == " " && !options.empty()) gap.clear();
    const bool is_respelled = is_typed && has_shell_quoting(spelled);
    add_word(options, spelled.word,
             gap + (is_respelled ? quote_for_driver(spelled.word) : std::string(spelled.spelling)));
    done = spelled.spelling.data() + spelled.spelling.size();
  }
  if (!options.empty() && !is_typed) options.back().text.append(done, text.data() + text.size());
  return options;
}

}  // namespace

BuildOptions parse_options(std::string_view text) try {
  return parse_string(text, false);
} catch (const BadInput&) {  // an open quote is for the driver to judge
  BuildOptions options;
  add_word(options, std::string(text), std::string(text));
  return options;
}

BuildOptions parse_typed_options(std::string_view text) { return parse_string(text, true); }

BuildOptions options_from(const Argv& words) {
  BuildOptions options;
  for (const std::string& word : words) add_word(options, word, quote_for_driver(word));
  return options;
}

std::string to_string(const BuildOptions& options) {
  std::string text;
  for (const BuildOption& option : options) append_text(text, option.text);
  return text;
}

Argv words_of(const BuildOptions& options) {
  Argv words;
  for (const BuildOption& option : options) words.insert(words.end(), option.words.begin(), option.words.end());
  return words;
}

BuildOptions without_headers(BuildOptions options) {
  std::erase_if(options, [](const BuildOption& option) { return option.names_headers(); });
  return options;
}

BuildOptions with_header_paths(BuildOptions options, const std::function<std::string(const std::string&)>& changed) {
  for (BuildOption& option : options) {
    const std::string path = option.names_headers() ? changed(option.value) : option.value;
    if (path == option.value) continue;
    Argv words = option.words;
    words.back().replace(words.back().size() - option.value.size(), std::string::npos, path);
    option = options_from(words).front();
  }
  return options;
}

BuildOptions operator+(BuildOptions options, const BuildOptions& more) {
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

std::string macro_directives(const BuildOptions& options) {
  std::string directives;
  for (const BuildOption& option : options) {
    if (!option.is_about_a_macro()) continue;
    // nvcc needs a backslash before a comma.
    const std::string line = boost::replace_all_copy(option.value.substr(0, option.value.find('\n')), "\\,", ",");
    const std::string head = line.substr(0, line.find('='));
    directives += "#undef " + head.substr(0, head.find('(')) + '\n';
    if (option.kind == Kind::define)
      directives += "#define " + head + ' ' + (head == line ? "1" : line.substr(head.size() + 1)) + '\n';
  }
  return directives;
}

}  // namespace clshrink
