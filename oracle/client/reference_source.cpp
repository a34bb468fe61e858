#include "oracle/client/reference_source.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "oracle/base/text.h"
#include "oracle/base/to_re2.h"

namespace clshrink::oracle {
namespace {

constexpr const char* oclgrinds_file = "input.cl";

// Clang may split a path into a folder and the rest, so only the last part is sure.
plugin::Place by_file_name(const plugin::Place& place) {
  return {std::filesystem::path(place.file).filename(), place.line};
}

}  // namespace

std::vector<std::string> macros_that_matter(const std::string& source) {
  static const RE2 condition(R"((?m)^[ \t]*#[ \t]*(?:if|ifdef|ifndef|elif)\b((?:.*\\\r?\n)*.*))", RE2::Latin1);
  static const RE2 word(R"(\b([A-Za-z_]\w*))", RE2::Latin1);
  static const RE2 predefined(R"(\b(__[A-Z_\d]+__|__opencl_c_\w+|cl_[a-z]+_\w+|FP_[A-Z_\d]+|M_[A-Z_\d]+)\b)",
                              RE2::Latin1);
  std::set<std::string> names;
  for (const std::string& line : matches_in(source, condition))
    for (const std::string& name : matches_in(line, word)) names.insert(name);
  for (const std::string& name : matches_in(source, predefined)) names.insert(name);
  static const RE2 of_the_preprocessor(
      "defined|__(has_|is_|VA_).*|__(FILE|FILE_NAME|BASE_FILE|LINE|COUNTER|INCLUDE_LEVEL|DATE|TIME|TIMESTAMP)__");
  std::erase_if(names, [](const std::string& each) { return RE2::FullMatch(each, of_the_preprocessor); });
  return {names.begin(), names.end()};
}

// A value that is no number may name something that only the device has, as PoCL's `#define max _cl_max` does.
std::string definitions_of(const std::map<std::string, std::optional<std::string>>& macros) {
  static const RE2 name(R"((^|[^\w.])[A-Za-z_])");
  std::string text;
  for (const auto& [macro, value] : macros) {
    if (value && RE2::PartialMatch(*value, name)) {
      text += fmt::format("#ifndef {0}\n#define {0} {0}\n#endif\n", macro);
    } else {
      text += fmt::format("#undef {}\n", macro) + (value ? fmt::format("#define {} {}\n", macro, *value) : "");
    }
  }
  return text;
}

std::string with_single_precision_constants(const std::string& text) {
  static const RE2 token(R"((?s)("(?:[^"\\\n]|\\.)*"|[A-Za-z_]\w*|)" + number_pattern + ")", RE2::Latin1);
  static const RE2 is_double(R"((\d+\.\d*|\.\d+)([eE][+-]?\d+)?|\d+[eE][+-]?\d+|0[xX][\w.]+[pP][+-]?\d+)", RE2::Latin1);
  return replace_matches(text, token,
                         [](const std::string& next) { return RE2::FullMatch(next, is_double) ? next + 'f' : next; });
}

SourceLines::SourceLines(std::string_view source, std::string name) : source_(source), name_(std::move(name)) {
  static const RE2 directive(R"re(\s*#\s*(?:line\s+)?(\d+)(?:\s+"(.*)")?[\s\d]*)re", RE2::Latin1);
  plugin::Place next{oclgrinds_file, 1};
  for (std::size_t begin = 0, end = 0; begin < source.size(); begin = end + 1) {
    end = std::min(source.find('\n', begin), source.size());
    const std::string_view line = source.substr(begin, end - begin);
    unsigned number = 0;
    if (std::string file; line.find('#') != line.npos && RE2::FullMatch(to_re2(line), directive, &number, &file)) {
      next = by_file_name({file.empty() ? next.file : file, number});
    } else {
      lines_.emplace(next, line);
      ++next.line;
    }
  }
}

std::string SourceLines::name_of(const plugin::Place& place) const {
  const std::string file = by_file_name(place).file;
  return file == oclgrinds_file ? name_ : file;
}

std::string SourceLines::in_words(const std::vector<plugin::Place>& places) const {
  std::string words;
  for (const plugin::Place& place : std::set(places.begin(), places.end())) {
    const std::string file = name_of(place);
    words +=
        fmt::format("{} line {}{}", words.empty() ? ", at" : " and", place.line, file.empty() ? "" : " of " + file);
  }
  return words;
}

// The last line with that place, since definitions may stand before the source.
std::string SourceLines::quote(const std::vector<plugin::Place>& places) const {
  std::string quoted;
  for (const plugin::Place& place : std::set(places.begin(), places.end())) {
    if (auto [first, end] = lines_.equal_range(by_file_name(place)); first != end)
      quoted += fmt::format("{}:{}: {}\n", name_of(place), place.line, printable(trim((--end)->second).substr(0, 200)));
  }
  return quoted;
}

std::vector<std::size_t> SourceLines::ends_of(const plugin::Place& place) const {
  std::vector<std::size_t> ends;
  for (auto [line, end] = lines_.equal_range(by_file_name(place)); line != end; ++line)
    ends.push_back(line->second.end() - source_.begin());
  return ends;
}

}  // namespace clshrink::oracle
