#include <algorithm>
#include <array>

#include "passes/language/language.h"

namespace clshrink::passes {
namespace {

constexpr std::array languages{opencl, hip, cuda};

}  // namespace

const Language& language_for(std::string_view extension) {
  for (const auto language : languages)
    if (std::ranges::count(language().extensions, extension) > 0) return language();
  return opencl();
}

const Language* language_named_by(const std::vector<std::string>& command) {
  for (const auto language : languages)
    if (language().toolkit && language().toolkit->is_named_by(command)) return &language();
  return nullptr;
}

}  // namespace clshrink::passes
