#include "oracle/capture_layer/includes.h"

#include <algorithm>
#include <cctype>
#include <deque>

namespace clshrink::oracle::capture {

namespace {

// Bounds on the search, which macros that name themselves would keep going for ever.
constexpr size_t max_expansions = 5000;
constexpr size_t max_tokens = 100;

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }
bool is_space(char c) { return std::isspace(static_cast<unsigned char>(c)); }

// Reads one line as the preprocessor sees it, and moves `at` to its end.
std::string logical_line(std::string_view text, size_t& at) {
  std::string line;
  bool quoted = false;
  while (at < text.size() && text[at] != '\n') {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
      at = text.find('\n', at) + 1;
    } else if (!quoted && rest.starts_with("//")) {
      at = std::min(text.find('\n', at), text.size());
    } else if (!quoted && rest.starts_with("/*")) {
      at = std::min(text.find("*/", at + 2), text.size() - 2) + 2;
      line += ' ';
    } else {
      const size_t length = rest.starts_with("\\\"") || rest.starts_with("\\\\") ? 2 : rest.starts_with("'\"'") ? 3 : 1;
      if (rest[0] == '"') quoted = !quoted;
      line += rest.substr(0, length);
      at += length;
    }
  }
  return line;
}

std::vector<std::string> tokens_in(std::string_view text) {
  std::vector<std::string> tokens;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    if (is_space(text[at])) continue;
    if (text[at] == '"') end = std::min(text.find('"', end), text.size() - 1) + 1;
    if (text.substr(at).starts_with("##")) ++end;
    while (is_word(text[at]) && end < text.size() && is_word(text[end])) ++end;
    tokens.emplace_back(text.substr(at, end - at));
  }
  return tokens;
}

// The arguments of the call whose "(" is at `at`, which moves past its ")". None if there is no such call.
std::vector<std::vector<std::string>> read_arguments(const std::vector<std::string>& tokens, size_t& at) {
  if (at >= tokens.size() || tokens[at] != "(") return {};
  std::vector<std::vector<std::string>> arguments(1);
  for (int depth = 0; ++at < tokens.size();) {
    depth += (tokens[at] == "(") - (tokens[at] == ")");
    if (depth < 0) {
      ++at;
      return arguments;
    }
    if (depth == 0 && tokens[at] == ",") {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(tokens[at]);
    }
  }
  return {};
}

// The tokens run together, without the marks that quote a name or make a string of it.
std::string spelling(const std::vector<std::string>& tokens) {
  std::string name;
  for (const std::string& token : tokens) name += token;
  std::erase_if(name, [](char c) { return c == '"' || c == '<' || c == '>' || c == '#'; });
  return name;
}

}  // namespace

std::vector<Directive> directives_in(std::string_view text) {
  std::vector<Directive> directives;
  for (size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text.size(); ++at) {
    const size_t begin = at;
    const std::string line = logical_line(text, at);
    const auto hash = std::find_if_not(line.begin(), line.end(), is_space);
    if (hash == line.end() || *hash != '#') continue;
    const auto name = std::find_if_not(hash + 1, line.end(), is_space);
    const auto name_end = std::find_if_not(name, line.end(), is_word);
    directives.push_back({{name, name_end}, {std::find_if_not(name_end, line.end(), is_space), line.end()}, begin, at});
  }
  return directives;
}

std::vector<std::string> code_tokens_in(std::string_view text) {
  std::vector<std::string> tokens;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::vector<std::string> line = tokens_in(logical_line(text, at));
    if (!line.empty() && line.front() != "#") tokens.insert(tokens.end(), line.begin(), line.end());
  }
  return tokens;
}

void Macros::define(std::string_view definition) {
  const Tokens tokens = tokens_in(definition);
  if (tokens.empty() || tokens.size() > max_tokens) return;
  Definition macro{.takes_arguments = definition.substr(tokens[0].size()).starts_with('(')};
  size_t at = 1;
  if (macro.takes_arguments) {
    for (const Tokens& parameter : read_arguments(tokens, at)) macro.parameters.push_back(spelling(parameter));
  }
  macro.body.assign(tokens.begin() + static_cast<std::ptrdiff_t>(at), tokens.end());
  definitions_[tokens[0]].insert(std::move(macro));
}

bool Macros::substitute(const Definition& definition, Tokens& tokens, size_t at) {
  size_t end = at + 1;
  const auto arguments = definition.takes_arguments ? read_arguments(tokens, end) : std::vector<Tokens>{};
  if (arguments.size() != definition.parameters.size()) return false;

  Tokens result(tokens.begin(), tokens.begin() + static_cast<std::ptrdiff_t>(at));
  for (const std::string& token : definition.body) {
    const size_t index = std::ranges::find(definition.parameters, token) - definition.parameters.begin();
    for (const std::string& part : index < arguments.size() ? arguments[index] : Tokens{token}) {
      if (result.size() > at + 1 && result.back() == "##") {
        result.pop_back();
        result.back() += part;
      } else {
        result.push_back(part);
      }
    }
  }
  result.insert(result.end(), tokens.begin() + static_cast<std::ptrdiff_t>(end), tokens.end());
  tokens = std::move(result);
  return tokens.size() <= max_tokens;
}

std::set<std::string> Macros::file_names(std::string_view operand) const {
  if (operand.starts_with('"') || operand.starts_with('<')) {
    return {std::string(operand.substr(1, operand.find_first_of("\">", 1) - 1))};
  }

  // Every order of expansion is tried. A wrong order is harmless: it gives the name of a file that does not exist.
  std::set<std::string> names;
  size_t expansions = 0;
  std::set<Tokens> seen{tokens_in(operand)};
  for (std::deque<Tokens> open{*seen.begin()}; !open.empty(); open.pop_front()) {
    const Tokens& tokens = open.front();
    names.insert(spelling(tokens));
    for (size_t at = 0; at < tokens.size() && expansions < max_expansions; ++at) {
      const auto macro = definitions_.find(tokens[at]);
      if (macro == definitions_.end()) continue;
      for (const Definition& definition : macro->second) {
        ++expansions;
        Tokens expanded = tokens;
        if (substitute(definition, expanded, at) && seen.insert(expanded).second) open.push_back(std::move(expanded));
      }
    }
  }
  return names;
}

}  // namespace clshrink::oracle::capture
