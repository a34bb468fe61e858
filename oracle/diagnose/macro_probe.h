// Asks a compiler for its predefined macros, with a kernel whose one error spells them out.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clshrink::oracle {

std::string macro_probe(const std::vector<std::string>& names);

// Nothing if the compiler did not play along.
std::optional<std::map<std::string, std::string>> macros_in(const std::string& log);

}  // namespace clshrink::oracle
