#include "reducer/report/renamer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace clshrink {
namespace {

using Kind = passes::Fragment::Kind;

const RE2 word_pattern(R"((\w+))");

std::set<std::string> words_of(const std::string& text) {
  std::set<std::string> words;
  std::string word;
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, word_pattern, &word);) words.insert(word);
  return words;
}

bool is_name(Kind kind) { return kind != Kind::common && kind != Kind::number && kind != Kind::string; }

std::string first_few(const std::vector<std::string>& items, std::size_t most) {
  const auto shown = static_cast<std::ptrdiff_t>(std::min(most, items.size()));
  return fmt::format("{}{}", fmt::join(items.begin(), items.begin() + shown, ", "), items.size() > most ? ", ..." : "");
}

}  // namespace

Renamer::Renamer(std::vector<passes::Fragment> fragments, const std::string& input) : fragments_(std::move(fragments)) {
  hide_names_and_strings(input);
  hide_tables();
}

void Renamer::hide_names_and_strings(const std::string& input) {
  static const std::map<Kind, const char*> stems{
      {Kind::function, "fn"}, {Kind::type, "Type"}, {Kind::variable, "v"}, {Kind::other_name, "name"}};
  const std::set<std::string> taken = words_of(input);
  std::map<Kind, int> counts;
  const auto stand_in_for = [&](Kind kind) {
    if (kind == Kind::string) return std::string("\"\"");
    std::string name;
    while (name.empty() || taken.contains(name)) name = fmt::format("{}{}", stems.at(kind), ++counts[kind]);
    return name;
  };
  std::map<std::string, std::pair<std::size_t, std::string>> known;
  for (std::size_t at = 0; at < fragments_.size(); ++at) {
    const auto& [kind, text] = fragments_[at];
    if (!is_name(kind) && kind != Kind::string) continue;
    if (!known.contains(text)) {
      known[text] = {secrets_.size(), stand_in_for(kind)};
      secrets_.push_back({fmt::format("the {} {}", is_name(kind) ? "name" : "string", text)});
    }
    secrets_[known[text].first].stand_ins[at] = known[text].second;
  }
}

// A table is the numbers of one initialiser in braces. They become 1, 2, 3..., which fit any type.
void Renamer::hide_tables() {
  constexpr std::size_t fewest_entries = 3, entries_shown = 4, largest_entry = 100;
  std::string_view previous;
  std::vector<std::string> entries;
  Secret table;
  int depth = 0;
  for (std::size_t at = 0; at < fragments_.size(); ++at) {
    const auto& [kind, text] = fragments_[at];
    if (text == "{" && (depth > 0 || previous == "=")) ++depth;
    if (depth > 0 && kind == Kind::number) {
      table.stand_ins[at] = std::to_string(entries.size() % largest_entry + 1);
      entries.push_back(text);
    }
    if (text == "}" && depth > 0 && --depth == 0) {
      table.description = fmt::format("a table of {} numbers: {}", entries.size(), first_few(entries, entries_shown));
      if (entries.size() >= fewest_entries) secrets_.push_back(table);
      table = {};
      entries.clear();
    }
    if (text.find_first_not_of(" \t\n") != std::string::npos) previous = text;
  }
}

Renamer::Secrets Renamer::all() const {
  Secrets secrets(secrets_.size());
  std::iota(secrets.begin(), secrets.end(), 0);
  return secrets;
}

std::map<std::size_t, std::string> Renamer::stand_ins(const Secrets& kept) const {
  std::map<std::size_t, std::string> found;
  for (const std::size_t secret : all()) {
    if (!std::ranges::binary_search(kept, secret))
      found.insert(secrets_[secret].stand_ins.begin(), secrets_[secret].stand_ins.end());
  }
  return found;
}

std::string Renamer::kernel(const Secrets& kept) const {
  const auto hidden = stand_ins(kept);
  std::string text;
  for (std::size_t at = 0; at < fragments_.size(); ++at)
    text += hidden.contains(at) ? hidden.at(at) : fragments_[at].text;
  return text;
}

std::map<std::string, std::string> Renamer::new_names(const Secrets& kept) const {
  std::map<std::string, std::string> names;
  for (const auto& [at, stand_in] : stand_ins(kept))
    if (is_name(fragments_[at].kind)) names[fragments_[at].text] = stand_in;
  return names;
}

std::vector<std::string> Renamer::shown(const Secrets& kept) const {
  constexpr std::size_t numbers_shown = 20;
  static const RE2 dull(R"(\d{1,2}[uUlL]*|\d?\.0?[fF]?)");
  std::vector<std::string> lines;
  std::set<std::size_t> in_secrets;
  for (const std::size_t secret : kept) lines.push_back(secrets_[secret].description);
  for (const auto& [at, stand_in] : stand_ins({})) in_secrets.insert(at);
  std::set<std::string> numbers;
  for (std::size_t at = 0; at < fragments_.size(); ++at) {
    const auto& [kind, text] = fragments_[at];
    if (kind == Kind::number && !in_secrets.contains(at) && !RE2::FullMatch(text, dull)) numbers.insert(text);
  }
  if (!numbers.empty())
    lines.push_back("numbers in the code: " + first_few({numbers.begin(), numbers.end()}, numbers_shown));
  return lines;
}

std::string replace_words(const std::string& text, const std::map<std::string, std::string>& words) {
  std::string result;
  re2::StringPiece rest(text), word;
  for (const char* from = rest.data(); RE2::FindAndConsume(&rest, word_pattern, &word); from = rest.data()) {
    const std::string old(word.data(), word.size());
    result.append(from, word.data()).append(words.contains(old) ? words.at(old) : old);
  }
  return result.append(rest.data(), rest.size());
}

}  // namespace clshrink
