// Pastes a kernel's headers into it, as one run of the preprocessor reads them.
#pragma once

#include <map>

#include "passes/input/macros.h"

namespace clshrink::passes {

// An #include of a header that is pasted in.
struct Inclusion {
  std::size_t name_end = 0;
  std::string header;
  bool is_entered = false;  // and not skipped for the header's guard
};
// By the includer's path, and the offset of the directive.
using Inclusions = std::map<std::pair<std::string, std::size_t>, Inclusion>;

// A CUDA or HIP file is read once for the host, and once for each architecture. Each may include other headers.
struct Sides {
  Inclusions own, others;
  // Whether only another side enters the header of that #include.
  bool is_for_others(const Inclusions::key_type& place) const {
    return others.contains(place) && others.at(place).is_entered && !(own.contains(place) && own.at(place).is_entered);
  }
};

// It fills `sides.own`, and also pastes in what `sides.others` include.
Source paste_one_side(const Read& request, const MacroUse& use, Sides& sides);

}  // namespace clshrink::passes
