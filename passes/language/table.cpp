#include <algorithm>

#include "passes/language/language.h"

namespace clshrink::passes {

const Language& language_for(std::string_view extension) {
  for (const auto language : {hip, cuda})
    if (std::ranges::count(language().extensions, extension) > 0) return language();
  return opencl();
}

std::vector<std::string> clang_libraries() { return {CLANG_LIBRARY, LLVM_LIBRARY}; }

}  // namespace clshrink::passes
