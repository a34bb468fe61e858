#include <algorithm>
#include <array>

#include "passes/language/language.h"

namespace clshrink::passes {
namespace {

constexpr std::array languages{opencl};

}  // namespace

const Language& language_for(std::string_view extension) {
  for (const auto language : languages)
    if (std::ranges::count(language().extensions, extension) > 0) return language();
  return opencl();
}

}  // namespace clshrink::passes
