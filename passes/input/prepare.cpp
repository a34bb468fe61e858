// Turns the text that was read into tokens that know their file and line.
#include <llvm/Support/Regex.h>

#include <algorithm>

#include "passes/input/files.h"
#include "passes/input/lexing.h"
#include "passes/input/macros.h"

namespace clshrink::passes {
namespace {

// For each line of the file, from 1, whether it lies between "// clshrink: keep" and "// clshrink: end".
std::vector<bool> kept_lines(const SourceFile& file) {
  if (file.text.find("clshrink:") == std::string::npos) return {};
  static const llvm::Regex marker(R"((//|/\*)[[:space:]]*clshrink:[[:space:]]*(keep|end))");
  std::vector<bool> kept{false};
  bool keeping = false;
  for (const Token& line : lines_of(file.text)) {
    llvm::SmallVector<llvm::StringRef> groups;
    const bool was_keeping = keeping;
    if (marker.match(line.text, &groups)) keeping = groups[2] == "keep";
    kept.push_back(keeping || was_keeping);
  }
  return kept;
}

Kernel trace(std::vector<Token> tokens, const Source& source) {
  const std::vector<Origin> origins = origins_of_lines(source);
  std::vector<std::vector<bool>> kept;
  std::ranges::transform(source.files, std::back_inserter(kept), kept_lines);
  const auto origin_of = [&](const Token& token) {
    return origins[std::min<std::size_t>(token.origin.line, origins.size() - 1)];
  };
  std::erase_if(tokens, [&](const Token& token) { return token.whole_line && origin_of(token).line == 0; });

  Kernel kernel{.tokens = std::move(tokens)};
  for (Token& token : kernel.tokens) {
    token.id = kernel.next_id++;
    token.origin = origin_of(token);
    const auto [file, line] = token.origin;
    token.kept = line < kept[file].size() && kept[file][line];
  }
  return kernel;
}

}  // namespace

Prepare::Reply prepare_kernel(const Prepare& request) {
  std::vector<Token> tokens = request.preparation == Preparation::expanded ? expand(request)
                              : request.preparation == Preparation::tokens ? lex(request.source.text)
                                                                           : lines_of(request.source.text);
  try {
    check_limits(tokens, request.source.files.front().path);
  } catch (const Refusal& refusal) {
    return {.refusal = refusal.what()};
  }
  return {.kernel = trace(std::move(tokens), request.source)};
}

}  // namespace clshrink::passes
