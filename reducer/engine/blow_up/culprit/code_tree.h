// The estimate of a source's code as a tree of calls and loops, in which all instances of a template are one node.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "passes/protocol/profile_requests.h"

namespace clshrink {

using Indices = std::vector<std::size_t>;      // of a CodeMap's parts, or of its places
using Copies = std::map<std::size_t, double>;  // by part

class CodeTree {
 public:
  // Copies of one place, reached by one path.
  struct Node {
    Copies parts;
    std::size_t place = 0;
    std::string name;  // of its largest part
    double copies = 0, size = 0;
  };

  // A place whose cure should make the code smaller.
  struct Suspect {
    std::size_t place = 0;
    double copies = 0;
    double share = 0;   // of the code, that lies in it
    double saving = 0;  // the share that its cure should remove
  };

  explicit CodeTree(passes::CodeMap map = {}) : map_(std::move(map)) {}

  const passes::CodeMap& map() const { return map_; }
  // A kernel function may use any variable.
  Indices with_variables(Indices roots) const;
  Indices all_roots() const { return with_variables(map_.kernels); }
  double size_of(const Indices& roots) const;

  // These two give the largest node first.
  std::vector<Node> nodes_for(const Indices& roots) const;
  std::vector<Node> inside(const Node& node) const;

  // Of every part that the roots reach.
  Copies copies_under(const Indices& roots) const;

  // Each place that has a cure, the greatest saving first.
  std::vector<Suspect> suspects(const Indices& roots) const;

  // From a root inwards: along the most copies of `place`, and from there for as long as one node has most of the code.
  std::vector<Node> path(const Indices& roots, std::optional<std::size_t> place) const;

  // The instructions that each statement stands for, with all that it calls, by its offset.
  std::map<passes::Index, double> sizes_of_statements() const;

 private:
  bool is_variable(std::size_t part) const {
    return map_.places[map_.parts[part].place].kind == passes::CodeMap::Kind::variable;
  }
  std::vector<Node> by_place(const Copies& copies) const;

  passes::CodeMap map_;
};

}  // namespace clshrink
