#include "reducer/commands/report/renamer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "oracle/base/to_re2.h"
#include "reducer/commands/report/literals.h"

namespace clshrink {
namespace {

using Kind = passes::Fragment::Kind;

const RE2 word_pattern(R"((\w+))");

bool is_name(Kind kind) { return kind != Kind::common && kind != Kind::number && kind != Kind::string; }

Kind kind_of(const BuildWord::Part& part) {
  using Given = BuildWord::Part::Kind;
  return part.kind == Given::name     ? Kind::other_name
         : part.kind == Given::number ? Kind::number
         : part.kind == Given::flag   ? Kind::string
                                      : Kind::common;
}

// In a mangled name, each name follows its length.
std::string replace_mangled(std::string_view word, const Names& words) {
  std::string result;
  while (!word.empty()) {
    const std::size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
    const std::string length(word.substr(0, digits));
    const std::string name(word.substr(digits, digits == 0 ? 1 : std::strtoul(length.c_str(), nullptr, 10)));
    const bool is_replaced = digits > 0 && words.contains(name);
    result += is_replaced ? std::to_string(words.at(name).size()) + words.at(name) : length + name;
    word.remove_prefix(digits + name.size());
  }
  return result;
}

}  // namespace

Renamer::Renamer(std::vector<passes::Fragment> kernel, BuildWords words, const std::string& input)
    : fragments_(std::move(kernel)), kernel_size_(fragments_.size()), words_(std::move(words)) {
  for (const BuildWord& word : words_)
    for (const BuildWord::Part& part : word.parts) fragments_.push_back({kind_of(part), part.text});
  hide_names_and_strings(input);
  hide_tables();
  hide_numbers();
}

std::size_t Renamer::add(Secret secret) {
  secrets_.push_back(std::move(secret));
  return secrets_.size() - 1;
}

void Renamer::hide_names_and_strings(const std::string& input) {
  static const std::map<Kind, const char*> stems{
      {Kind::function, "fn"}, {Kind::type, "Type"}, {Kind::variable, "v"}, {Kind::other_name, "name"}};
  std::set<std::string> taken = words_in_text(input);
  for (const passes::Fragment& fragment : fragments_) taken.insert(fragment.text);
  std::map<Kind, int> counts;
  const auto stand_in_for = [&](Kind kind, bool is_in_kernel) -> std::string {
    if (kind == Kind::string) return is_in_kernel ? "\"\"" : "";
    std::string name;
    while (name.empty() || taken.contains(name)) name = fmt::format("{}{}", stems.at(kind), ++counts[kind]);
    return name;
  };
  std::map<std::string, std::pair<std::size_t, std::string>> known;
  for (std::size_t at = 0; at < fragments_.size(); ++at) {
    const auto& [kind, text] = fragments_[at];
    if (!is_name(kind) && kind != Kind::string) continue;
    if (!known.contains(text)) {
      const bool is_in_kernel = at < kernel_size_;
      all_.push_back(add({is_in_kernel ? fmt::format("the {} {}", is_name(kind) ? "name" : "string", text) : ""}));
      known[text] = {all_.back(), stand_in_for(kind, is_in_kernel)};
    }
    secrets_[known[text].first].texts[at] = text;
    stand_ins_[at] = known[text].second;
  }
  for (const std::size_t secret : all_) {
    const std::size_t first = secrets_[secret].texts.begin()->first;
    if (first < kernel_size_ && fragments_[first].kind == Kind::string) add_blanked_strings(secret);
  }
}

// A failure may need a string's instructions or formats, or only its length.
void Renamer::add_blanked_strings(std::size_t secret) {
  for (const bool keeps_ordinary_words : {true, false}) {
    Texts texts = secrets_[secret].texts;
    const std::string whole = texts.begin()->second, blanked = without_words(whole, keeps_ordinary_words);
    if (blanked == whole) continue;
    for (auto& [at, text] : texts) text = blanked;
    const std::size_t part = add({"the string " + blanked, texts});
    secrets_[std::exchange(secret, part)].parts = {part};
  }
}

// A table is the numbers in braces that hold no statement, or in parentheses that hold nothing else. Its order is a
// secret even if each entry is a common number, as in a permutation.
void Renamer::hide_tables() {
  constexpr std::size_t fewest_in_braces = 3, fewest_in_parentheses = 4;  // three are the size of a work-group
  struct Bracket {
    std::size_t at;
    bool is_list = true;
  };
  std::vector<Bracket> open;
  std::map<std::size_t, std::vector<std::size_t>> tables;  // by their opening brackets
  for (std::size_t at = 0; at < kernel_size_; ++at) {
    const auto& [kind, text] = fragments_[at];
    if (text == "{" || text == "(") {
      open.push_back({at});
    } else if ((text == "}" || text == ")") && !open.empty()) {
      const Bracket list = open.back();
      open.pop_back();
      if (!list.is_list) continue;
      std::vector<std::size_t> entries;
      for (std::size_t inner = list.at; inner < at; ++inner)
        if (fragments_[inner].kind == Kind::number) entries.push_back(inner);
      if (entries.size() < (text == "}" ? fewest_in_braces : fewest_in_parentheses)) continue;
      tables.erase(tables.lower_bound(list.at), tables.end());
      tables[list.at] = std::move(entries);
    } else if (kind != Kind::number && text.find_first_not_of(",+- \t\r\n\\") != std::string::npos) {
      for (Bracket& bracket : open) bracket.is_list &= text != ";" && fragments_[bracket.at].text == "{";
    }
  }
  for (const auto& [bracket, entries] : tables) hide_table(entries);
}

// The entries become 1, 2, 3..., which fit any type.
void Renamer::hide_table(const std::vector<std::size_t>& entries) {
  constexpr std::size_t largest_entry = 100;
  Secret table;
  for (const std::size_t at : entries) {
    stand_ins_[at] = std::to_string(table.parts.size() % largest_entry + 1);
    table.texts[at] = fragments_[at].text;
    table.parts.push_back(add({.texts = {{at, fragments_[at].text}}}));
  }
  all_.push_back(add(std::move(table)));
}

void Renamer::hide_numbers() {
  std::set<std::string> literals;
  std::map<std::string, std::vector<std::size_t>> places;
  for (std::size_t at = 0; at < fragments_.size(); ++at) {
    if (fragments_[at].kind != Kind::number || stand_ins_.contains(at)) continue;
    literals.insert(fragments_[at].text);
    places[fragments_[at].text].push_back(at);
  }
  for (const auto& [literal, stand_in] : small_stand_ins(literals)) {
    if (stand_in == literal) continue;
    const std::string alike = look_alike(literal);
    Secret number, size{"the rough size of the number " + literal};
    for (const std::size_t at : places[literal]) {
      stand_ins_[at] = stand_in;
      number.texts[at] = literal;
      size.texts[at] = alike;
    }
    if (!alike.empty() && alike != literal) number.parts = {add(std::move(size))};
    all_.push_back(add(std::move(number)));
  }
}

Renamer::Secrets Renamer::numbers_among(Secrets secrets) const {
  std::erase_if(secrets, [&](std::size_t secret) {
    return fragments_[secrets_[secret].texts.begin()->first].kind != Kind::number;
  });
  std::ranges::sort(secrets);
  return secrets;
}

std::vector<std::string> Renamer::texts(const Secrets& kept) const {
  std::vector<std::string> texts;
  std::ranges::transform(fragments_, std::back_inserter(texts), &passes::Fragment::text);
  for (const auto& [at, text] : stand_ins_) texts[at] = text;
  for (const std::size_t secret : kept)
    for (const auto& [at, text] : secrets_[secret].texts) texts[at] = text;
  return texts;
}

std::string Renamer::kernel(const Secrets& kept) const {
  std::vector<std::string> pieces = texts(kept);
  pieces.resize(kernel_size_);
  return fmt::format("{}", fmt::join(pieces, ""));
}

BuildWords Renamer::words(const Secrets& kept) const {
  const std::vector<std::string> pieces = texts(kept);
  BuildWords words = words_;
  std::size_t at = kernel_size_;
  for (BuildWord& word : words)
    for (BuildWord::Part& part : word.parts) part.text = pieces[at++];
  return words;
}

Names Renamer::new_names(const Secrets& kept) const {
  const std::vector<std::string> pieces = texts(kept);
  Names names;
  for (const auto& [at, stand_in] : stand_ins_)
    if (is_name(fragments_[at].kind) && pieces[at] == stand_in) names[fragments_[at].text] = stand_in;
  return names;
}

bool Renamer::changes_numbers(const Secrets& kept) const {
  const std::vector<std::string> pieces = texts(kept);
  for (std::size_t at = 0; at < fragments_.size(); ++at)
    if (fragments_[at].kind == Kind::number && pieces[at] != fragments_[at].text) return true;
  return false;
}

std::vector<std::string> Renamer::shown(const Secrets& kept) const {
  constexpr std::size_t most_numbers = 100;
  std::vector<std::string> lines, numbers;
  for (const std::size_t secret : kept)
    if (!secrets_[secret].description.empty()) lines.push_back(secrets_[secret].description);
  const std::vector<std::string> pieces = texts(kept);
  std::set<std::string> seen;
  for (std::size_t at = 0; at < kernel_size_; ++at) {
    const auto& [kind, text] = fragments_[at];
    if (kind == Kind::number && pieces[at] == text && seen.insert(text).second) numbers.push_back(text);
  }
  if (const std::size_t count = numbers.size(); count > most_numbers) {
    numbers.resize(most_numbers);
    numbers.push_back(fmt::format("and {} more", count - most_numbers));
  }
  if (!numbers.empty()) lines.push_back(fmt::format("numbers in the code: {}", fmt::join(numbers, ", ")));
  return lines;
}

std::string Renamer::text_of(const Secrets& kept) const {
  std::string all;
  for (const std::size_t secret : kept)
    for (const auto& [at, text] : secrets_[secret].texts) all += text + '\n';
  return all;
}

std::set<std::string> words_in_text(const std::string& text) {
  const std::vector<std::string> words = matches_in(text, word_pattern);
  return {words.begin(), words.end()};
}

std::string replace_words(const std::string& text, const Names& words) {
  return replace_matches(text, word_pattern, [&](const std::string& old) {
    return words.contains(old) ? words.at(old) : old.starts_with("_Z") ? replace_mangled(old, words) : old;
  });
}

}  // namespace clshrink
