// Finds the headers that only the host's side of a file includes, or only another architecture's.
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "passes/input/paste.h"
#include "passes/language/language.h"

namespace clshrink::passes {
namespace {

using llvm::StringRef;

// For each side but the one that the target has told of, the directives that make it.
std::vector<std::string> other_sides(const Predefined& predefined) {
  const Language& language = language_for(predefined.options.extension);
  const std::string host = fmt::format("#undef {}\n", language.device_macro);
  std::vector<std::string> sides;
  if (predefined.options.command.builds_host_code) sides.push_back(host);
  Macros defined = predefined.defined;
  llvm::SmallVector<StringRef> architectures;
  StringRef(defined["__CUDA_ARCH_LIST__"]).split(architectures, ',', -1, false);
  for (const StringRef architecture : architectures)
    if (architecture.trim() != defined[language.device_macro])
      sides.push_back(fmt::format("{}#define {} {}\n", host, language.device_macro, architecture.str()));
  return sides;
}

}  // namespace

Source paste_headers(const Read& request, const MacroUse& use) {
  Sides sides;
  Source source = paste_one_side(request, use, sides);
  const std::string& device_macro = language_for(request.predefined.options.extension).device_macro;
  if (device_macro.empty() || source.text.find(device_macro) == std::string::npos) return source;

  Source found;  // by the other sides
  for (const std::string& directives : other_sides(request.predefined)) {
    Read other = request;
    other.predefined.options.definitions += directives;
    Sides its;
    Source read = paste_one_side(other, use, its);
    found.lookups.merge(read.lookups);
    llvm::append_range(found.missing_headers, read.missing_headers);
    for (const auto& [place, inclusion] : its.own)
      sides.others.emplace(place, inclusion).first->second.is_entered |= inclusion.is_entered;
  }
  const auto is_new = [&](const auto& each) {
    return !sides.own.contains(each.first) || sides.is_for_others(each.first);
  };
  if (llvm::any_of(sides.others, is_new)) source = paste_one_side(request, use, sides);
  source.lookups.merge(found.lookups);
  llvm::append_range(source.missing_headers, found.missing_headers);
  return source;
}

}  // namespace clshrink::passes
