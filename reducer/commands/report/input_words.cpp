#include <re2/re2.h>

#include <boost/algorithm/string.hpp>

#include "oracle/base/text.h"
#include "oracle/base/to_re2.h"
#include "reducer/commands/report/anonymise.h"
#include "reducer/commands/report/literals.h"
#include "reducer/commands/report/public_words.h"
#include "reducer/support/storage/files.h"

namespace clshrink {
namespace {

// Shorter words turn up everywhere by chance.
constexpr std::size_t shortest_input_word = 4;

bool starts_number(std::string_view word) { return word.find_first_of("0123456789.") == 0; }

}  // namespace

void InputWords::add(std::string_view word) {
  if (word.size() >= shortest_input_word && !words_.contains(word)) words_.emplace(word);
}

void InputWords::add_name(std::string_view name) {
  if (words_.contains(name)) return;
  // The host program puts names of OpenCL's together, such as cl_uint.
  if (!boost::istarts_with(name, "cl_")) add(name);
  std::vector<std::string> parts;
  for (const std::string& part : boost::split(parts, name, boost::is_any_of("_")))
    add(starts_number(part) ? telling_digits(part) : part);
}

void InputWords::add_text(std::string_view text) {
  static const RE2 token("(" + number_pattern + R"(|-[DUIL]|[\w$\x80-\xff]+))", RE2::Latin1);
  for (const std::string& word : matches_in(text, token)) {
    if (starts_number(word)) add(telling_digits(word));
    if (!starts_number(word) || word.find('_') != std::string::npos) add_name(word);
  }
}

void InputWords::add_code(const std::string& code) {
  static const RE2 comment_or_quote(R"(//[^\n]*|/\*(?s:.*?)\*/|("(?:[^"\\\n]|\\.)*"|'\\?"'))", RE2::Latin1);
  static const RE2 string(R"re('\\?"'|"((?:[^"\\\n]|\\.)*)")re", RE2::Latin1);
  constexpr std::size_t shortest_phrase = 12;
  std::string bare = code;
  RE2::GlobalReplace(&bare, comment_or_quote, R"( \1)");
  add_text(bare);
  for (const std::string& phrase : matches_in(bare, string))
    if (trim(phrase).size() >= shortest_phrase) add(trim(phrase));
}

void InputWords::allow(std::string_view text) { allowed_.append(text) += '\n'; }

std::string_view InputWords::word_at(std::string_view text, std::size_t at) const {
  const std::string_view start = text.substr(at, shortest_input_word);
  std::string_view longest;
  if (start.size() < shortest_input_word || start.find('\0') != std::string_view::npos) return longest;
  for (auto word = words_.lower_bound(start); word != words_.end() && word->starts_with(start); ++word)
    if (is_name_at(text, at, *word) && !has_name(allowed_, *word) && !is_ordinary_word(*word)) longest = *word;
  return longest;
}

std::set<std::string> InputWords::found_in(std::string_view text) const {
  std::set<std::string> found;
  for (std::size_t at = 0; at < text.size(); ++at)
    if (const std::string_view word = word_at(text, at); !word.empty()) found.emplace(word);
  return found;
}

std::string InputWords::redact(std::string_view text) const {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view word = word_at(text, at);
    result += word.empty() ? text.substr(at, 1) : starts_number(word) ? "N" : "NAME";
    at += std::max<std::size_t>(word.size(), 1);
  }
  return result;
}

InputWords input_words_of(const SavedResult& reduced) {
  const Result& result = reduced.result;
  const oracle::Target& target = result.spec.target;
  InputWords input;
  input.add_code(read_file(reduced.folder / result_file::whole_input));
  input.add_code(reduced.kernel);
  for (const Argv& words : {result.files, words_of(result.spec.options), target.link_options.value_or(Argv{}),
                            target.compiler->users_words(), target.worker,
                            Argv{target.compiler->users_folder(), target.compiler->script(), target.kernel_name}}) {
    for (const std::string& word : words) input.add_text(word);
  }
  for (const auto& [name, value] : target.environment) input.add_text(name + '=' + value);
  for (const auto& [name, value] : own_environment()) input.add_text(value);  // a compiler may quote any of them
  if (target.launch) {
    input.add_text(target.launch->kernel);
    for (const auto& [name, bytes] : target.launch->argument_bytes) input.add_text(name);
  }
  if (target.check) {
    input.add_text(target.check->launch_file.string());
    for (const oracle::Argument& argument : target.check->launch->arguments) input.add_text(argument.name);
  }
  return input;
}

}  // namespace clshrink
