#include "passes/profile/work.h"

#include <algorithm>

#include "passes/analysis/optimised_away.h"

namespace clshrink::passes {

std::vector<std::size_t> roots_of(const CodeMap& map) {
  std::vector<std::size_t> roots = map.kernels;
  llvm::append_range(roots, map.variables);
  std::ranges::stable_sort(roots, std::greater(), [&](std::size_t root) { return map.parts[root].size; });
  return roots;
}

double size_of(const CodeMap& map) {
  double size = 0;
  for (const std::size_t root : roots_of(map)) size += map.parts[root].size;
  return size;
}

std::vector<double> copies_of(const CodeMap& map) {
  std::vector<double> copies(map.parts.size());
  for (const std::size_t root : roots_of(map)) copies[root] = 1;
  for (std::size_t part = map.parts.size(); part-- > 0;)
    for (const CodeMap::Use& use : map.parts[part].uses) copies[use.part] += copies[part] * use.copies;
  return copies;
}

std::vector<float> estimate_work(const Program& program) {
  const Tokens& tokens = program.tokens();
  const Estimate estimate = estimate_code(program, optimised_away(program));
  const std::vector<double> copies = copies_of(estimate.map);
  std::map<Index, double> by_statement;  // by its first token
  for (const auto& [part, count] : llvm::zip(estimate.map.parts, copies)) {
    for (const auto& [offset, instructions] : part.own) by_statement[tokens.at_byte(offset)] += count * instructions;
    for (const CodeMap::Use& use : part.uses)
      by_statement[tokens.at_byte(use.offset)] += count * use.copies * estimate.map.parts[use.part].size;
  }
  std::vector<float> work(tokens.size());
  for (auto [begin, instructions] : by_statement) {
    // Of a loop or a branch, only the head counts here.
    Index end = tokens.bracketed(begin + 1).valid() ? tokens.bracketed(begin + 1).end : begin + 1;
    while (!tokens.bracketed(begin + 1).valid() && end < tokens.size() && tokens[end] != ";" && tokens[end] != "{")
      ++end;
    // Without its pragma, a loop is not unrolled.
    if (tokens[begin - 1].starts_with("#pragma")) work[begin - 1] += static_cast<float>(instructions /= 2);
    for (Index token = begin; token < std::min(end, tokens.size()); ++token)
      work[token] += static_cast<float>(instructions / (end - begin));
  }
  return work;
}

}  // namespace clshrink::passes
