#include "reducer/engine/blow_up/culprit/code_tree.h"

#include <algorithm>
#include <ranges>

#include "reducer/engine/blow_up/culprit/tuning.h"

namespace clshrink {
namespace {

using Kind = passes::CodeMap::Kind;

Copies once_each(const Indices& roots) {
  Copies copies;
  for (const std::size_t root : roots) copies[root] = 1;
  return copies;
}

}  // namespace

Indices CodeTree::with_variables(Indices roots) const {
  std::erase_if(roots, [&](std::size_t root) { return is_variable(root); });
  roots.insert(roots.end(), map_.variables.begin(), map_.variables.end());
  return roots;
}

double CodeTree::size_of(const Indices& roots) const {
  double size = 0;
  for (const std::size_t root : roots) size += map_.parts[root].size;
  return std::max(size, 1.0);
}

std::vector<CodeTree::Node> CodeTree::by_place(const Copies& copies) const {
  std::map<std::size_t, Node> places;
  for (const auto& [index, count] : copies) {
    const passes::CodeMap::Part& part = map_.parts[index];
    Node& node = places[part.place];
    node.parts[index] = count;
    node.place = part.place;
    node.copies += count;
    node.size += count * part.size;
  }
  std::vector<Node> nodes;
  for (auto& [place, node] : places) {
    const auto size = [&](const auto& part) { return part.second * map_.parts[part.first].size; };
    node.name = map_.parts[std::ranges::max_element(node.parts, {}, size)->first].name;
    nodes.push_back(std::move(node));
  }
  std::ranges::stable_sort(nodes, std::greater(), &Node::size);
  return nodes;
}

std::vector<CodeTree::Node> CodeTree::nodes_for(const Indices& roots) const { return by_place(once_each(roots)); }

std::vector<CodeTree::Node> CodeTree::inside(const Node& node) const {
  Copies inner;
  for (const auto& [part, count] : node.parts)
    for (const passes::CodeMap::Use& use : map_.parts[part].uses) inner[use.part] += count * use.copies;
  return by_place(inner);
}

// A part comes after all that it uses, so its own count is complete when its turn comes.
Copies CodeTree::copies_under(const Indices& roots) const {
  Copies copies = once_each(roots);
  for (auto user = copies.rbegin(); user != copies.rend(); ++user)
    for (const passes::CodeMap::Use& use : map_.parts[user->first].uses) copies[use.part] += user->second * use.copies;
  return copies;
}

std::vector<CodeTree::Suspect> CodeTree::suspects(const Indices& roots) const {
  // What an initialiser calls is evaluated, and neither inlined nor unrolled.
  Indices kernels = roots;
  std::erase_if(kernels, [&](std::size_t root) { return is_variable(root); });
  // Of each part, the copies that do not lie in another instance of its own template; and of each loop's body, those
  // that are left when it is rolled.
  Copies copies = once_each(roots), loops;
  for (const auto& [part, count] : copies_under(kernels)) {
    for (const passes::CodeMap::Use& use : map_.parts[part].uses) {
      if (map_.parts[use.part].place != map_.parts[part].place) copies[use.part] += count * use.copies;
      loops[use.part] += count;
    }
  }

  const double whole = size_of(roots);
  std::vector<Suspect> found;
  for (const Node& node : by_place(copies)) {
    const passes::CodeMap::Place& place = map_.places[node.place];
    if (place.cure.empty()) continue;
    double left = 0;
    for (const auto& [part, count] : node.parts) {
      if (place.kind == Kind::loop) left += loops[part] * map_.parts[part].size;
      if (place.kind == Kind::function)
        left += map_.parts[part].size + (count - 1) * std::min(tuned::size_of_a_call, map_.parts[part].size / 2);
    }
    found.push_back(
        {node.place, node.copies, std::min(node.size / whole, 1.0), std::min((node.size - left) / whole, 1.0)});
  }
  std::ranges::stable_sort(found, std::greater(), &Suspect::saving);
  return found;
}

std::vector<CodeTree::Node> CodeTree::path(const Indices& roots, std::optional<std::size_t> place) const {
  // For one copy of each part, the code that lies in copies of the place.
  std::vector<double> within(map_.parts.size());
  for (std::size_t index = 0; index < within.size(); ++index) {
    const passes::CodeMap::Part& part = map_.parts[index];
    for (const passes::CodeMap::Use& use : part.uses) within[index] += use.copies * within[use.part];
    if (part.place == place) within[index] = std::max(part.size, 1.0);
  }
  const auto towards_place = [&](const Node& node) {
    double size = 0;
    for (const auto& [part, count] : node.parts) size += count * within[part];
    return size;
  };

  std::vector<Node> steps;
  bool has_arrived = !place;
  for (std::vector<Node> next = nodes_for(roots); !next.empty(); next = inside(steps.back())) {
    if (has_arrived && !steps.empty() && next.front().size < tuned::share_on_the_path * steps.back().size) break;
    steps.push_back(has_arrived ? next.front() : *std::ranges::max_element(next, {}, towards_place));
    has_arrived |= steps.back().place == place;
  }
  return steps;
}

std::map<passes::Index, double> CodeTree::sizes_of_statements() const {
  std::map<passes::Index, double> sizes;
  for (const auto& [index, count] : copies_under(all_roots())) {
    for (const auto& [offset, instructions] : map_.parts[index].own) sizes[offset] += count * instructions;
    for (const passes::CodeMap::Use& use : map_.parts[index].uses)
      sizes[use.offset] += count * use.copies * map_.parts[use.part].size;
  }
  return sizes;
}

}  // namespace clshrink
