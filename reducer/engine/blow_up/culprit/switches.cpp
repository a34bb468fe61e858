#include "reducer/engine/blow_up/culprit/switches.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace clshrink {
namespace {

using passes::CodeMap;
using SwitchKey = std::pair<passes::Index, std::string>;  // a body, and the condition that picks an instance of it

SwitchKey key_of(const CodeMap& map, std::size_t part) {
  return {map.places[map.parts[part].place].body, map.parts[part].condition};
}

// The kernel function, and the functions that each hold nearly all of its code. A library such as Kokkos has one kernel
// function, whose instances differ only in the lambda that they call.
Indices functions_with_its_code(const CodeMap& map, std::size_t kernel) {
  constexpr double nearly_all = 0.8;
  Indices functions{kernel};
  for (std::size_t part = kernel; !map.parts[part].uses.empty();) {
    const auto size = [&](const CodeMap::Use& use) { return use.copies * map.parts[use.part].size; };
    const CodeMap::Use& largest = *std::ranges::max_element(map.parts[part].uses, {}, size);
    if (size(largest) < nearly_all * map.parts[kernel].size) break;
    part = largest.part;
    if (key_of(map, part).first != passes::Span::nowhere) functions.push_back(part);
  }
  return functions;
}

}  // namespace

KernelSwitches::KernelSwitches(const CodeTree& code) : code_(code) {
  const CodeMap& map = code.map();
  std::map<SwitchKey, std::set<std::size_t>> users;
  for (const std::size_t kernel : map.kernels)
    for (const auto& [part, copies] : code.copies_under({kernel})) users[key_of(map, part)].insert(kernel);

  std::map<SwitchKey, Switch> by_key;
  for (const std::size_t kernel : map.kernels) {
    const Indices functions = functions_with_its_code(map, kernel);
    const std::size_t part =
        *std::ranges::min_element(functions, {}, [&](std::size_t each) { return users[key_of(map, each)].size(); });
    Switch& found = by_key[key_of(map, part)];
    found.kernels.push_back(kernel);
    found.part = part;
    found.size += map.parts[kernel].size;
  }
  for (auto& [key, found] : by_key) switches_.push_back(std::move(found));
  std::ranges::stable_sort(switches_, std::greater(), &Switch::size);
}

Indices KernelSwitches::kernels_of(const Indices& switches) const {
  Indices kernels;
  for (const std::size_t index : switches) std::ranges::copy(switches_[index].kernels, std::back_inserter(kernels));
  return kernels;
}

passes::TextEdits KernelSwitches::leave_only(const Indices& switches) const {
  if (switches.size() == switches_.size()) return {};
  const CodeMap& map = code_.map();
  std::set<std::size_t> needed_places;
  std::set<SwitchKey> needed;
  std::set<passes::Index> needed_bodies;
  for (const auto& [part, copies] : code_.copies_under(kernels_of(switches))) {
    needed_places.insert(map.parts[part].place);
    needed_bodies.insert(needed.insert(key_of(map, part)).first->first);
  }

  std::map<std::size_t, std::set<std::string>> conditions;  // by place, of the instances that go
  for (const Switch& each : switches_)
    if (!needed.contains(key_of(map, each.part)))
      conditions[map.parts[each.part].place].insert(map.parts[each.part].condition);
  for (std::size_t place = 0; place < map.places.size(); ++place)
    if (map.places[place].is_exported && !needed_places.contains(place)) conditions[place];

  passes::TextEdits edits;
  for (const auto& [index, tests] : conditions) {
    const CodeMap::Place& place = map.places[index];
    if (!needed_places.contains(index) && !place.emptying.empty()) {
      edits.insert(edits.end(), place.emptying.begin(), place.emptying.end());
    } else if (place.body != passes::Span::nowhere && !needed_bodies.contains(place.body)) {
      edits.push_back({place.body, 0, "return;"});
    } else if (place.body != passes::Span::nowhere && !tests.empty() && !tests.contains("")) {
      edits.push_back({place.body, 0, fmt::format("if (({})) return;", fmt::join(tests, ") || ("))});
    }
  }
  return edits;
}

}  // namespace clshrink
