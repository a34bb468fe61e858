// Asks a compiler for its predefined macros, with a kernel whose one error spells them out.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clshrink::oracle {

// `error` is code that fails, and prints the string literals that stand for its {}.
std::string macro_probe(const std::vector<std::string>& names, std::string_view error = "#pragma GCC error {}\n");

// Nothing if the compiler did not play along.
std::optional<std::map<std::string, std::string>> macros_in(std::string log);

}  // namespace clshrink::oracle
