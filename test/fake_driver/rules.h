// Which fault FAKE_CL asks for.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace fake {

using Tokens = std::vector<std::string>;

// Words and single marks, without comments.
Tokens tokens_of(const std::string& source);

struct Fault {
  std::string name;
  long amount = 0;
};

// The first rule that fits, among those for the faults in `names`.
std::optional<Fault> find_fault(const std::vector<std::string>& names, const Tokens& source = {},
                                const std::string& options = "", int earlier_builds = 0);

}  // namespace fake
