#include <algorithm>
#include <cctype>
#include <utility>

#include "passes/edit/roles.h"
#include "reducer/engine/search/evidence.h"

namespace clshrink {
namespace {

using Names = std::set<std::string>;

Names split(const std::string& text, const auto& ends_part) {
  Names parts;
  std::string part;
  char previous = ' ';
  for (const char letter : text + ' ') {
    if (ends_part(previous, letter) && !part.empty()) parts.insert(std::exchange(part, ""));
    if (!ends_part(' ', letter)) part += letter;
    previous = letter;
  }
  return parts;
}

Names words_of(const std::string& text) {
  return split(text, [](unsigned char /*previous*/, unsigned char letter) {
    return std::isalnum(letter) == 0 && letter != '_';
  });
}

// "AtomicCmpSwap" and "atomic_cmp_swap" both give "atomic", "cmp" and "swap".
Names stems_of(const std::string& text) {
  constexpr std::size_t shortest = 3;
  Names stems;
  for (std::string stem : split(text, [](unsigned char previous, unsigned char letter) {
         return std::isalpha(letter) == 0 || (std::islower(previous) != 0 && std::isupper(letter) != 0);
       })) {
    std::ranges::transform(stem, stem.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (stem.size() >= shortest) stems.insert(stem);
  }
  return stems;
}

// The share of the name's letters that the message has too.
double resemblance(const std::string& name, const Names& message_stems) {
  std::size_t shared = 0;
  std::size_t all = 0;
  for (const std::string& stem : stems_of(name)) {
    std::size_t best = 0;
    for (const std::string& other : message_stems) {
      if (other.starts_with(stem) || stem.starts_with(other))
        best = std::max(best, std::min(stem.size(), other.size()));
    }
    shared += best;
    all += stem.size();
  }
  return all == 0 ? 0 : static_cast<double>(shared) / static_cast<double>(all);
}

}  // namespace

std::vector<Names> hinted_names(const passes::Kernel& kernel, const std::string& message) {
  Names defined;
  Names called;
  const std::vector<passes::Role> roles = roles_in(kernel);
  for (std::size_t at = 0; at < roles.size(); ++at) {
    if (roles[at].is_before_parenthesis) (roles[at].is_in_body ? called : defined).insert(kernel.tokens[at].text);
  }
  for (const char* keyword : {"if", "for", "while", "switch", "return", "sizeof"}) called.erase(keyword);

  constexpr double min_resemblance = 0.3;
  std::vector<Names> groups;
  for (const std::string& word : words_of(message)) {
    if (defined.contains(word) && word.size() > 1) groups.push_back({word});
  }
  const Names stems = stems_of(message);
  Names alike;
  for (const std::string& name : called) {
    if (!defined.contains(name) && resemblance(name, stems) >= min_resemblance) alike.insert(name);
  }
  if (!alike.empty()) groups.push_back(std::move(alike));
  return groups;
}

}  // namespace clshrink
