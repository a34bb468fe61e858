#include <algorithm>
#include <cctype>

#include "oracle/capture_layer/includes.h"
#include "oracle/capture_layer/protocol.h"
#include "oracle/capture_layer/sources.h"

namespace clshrink::oracle::capture {
namespace {

// The two keywords, and the macros without parameters that contain one, such as hashcat's KERNEL_FQ.
std::set<std::string> words_that_mark_a_kernel(const Sources& sources) {
  std::set<std::string> words{"kernel", "__kernel"};
  const auto add_macros = [&](std::string_view text) {
    for (const Directive& directive : directives_in(text)) {
      const std::vector<std::string> tokens = code_tokens_in(directive.rest);
      if (directive.name != "define" || tokens.size() < 2 || directive.rest[tokens[0].size()] == '(') continue;
      if (std::ranges::any_of(tokens, [&](const std::string& token) { return words.contains(token); }))
        words.insert(tokens[0]);
    }
  };
  for (const BuildOption& option : sources.options)
    if (option.value.ends_with("=kernel") || option.value.ends_with("=__kernel"))
      words.insert(option.value.substr(0, option.value.find('=')));
  for (const auto& [path, text] : sources.files) add_macros(text);
  return words;
}

}  // namespace

std::string first_kernel_name(const Sources& sources) {
  constexpr size_t longest_name = 40;
  const std::set<std::string> marks = words_that_mark_a_kernel(sources);
  std::string name, previous;
  bool is_kernel = false;
  int open_brackets = 0;
  // The name is the last word before a body that has a list in round brackets, and is no attribute.
  for (const std::string& token : code_tokens_in(sources.files.at(kernel_file))) {
    const bool follows_word = std::isalpha(static_cast<unsigned char>(previous[0])) || previous[0] == '_';
    if (token == "(" && open_brackets++ == 0 && follows_word && !previous.starts_with("__attribute")) name = previous;
    if (token == "{" && is_kernel && !name.empty()) return name.substr(0, longest_name);
    if (token == ")") open_brackets = std::max(0, open_brackets - 1);
    if (token == ";" || token == "{" || token == "}") is_kernel = false, open_brackets = 0, name.clear();
    is_kernel |= marks.contains(token);
    previous = token;
  }
  return "program";
}

}  // namespace clshrink::oracle::capture
