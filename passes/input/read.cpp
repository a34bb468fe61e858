// Reads the user's kernel.
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "passes/input/files.h"
#include "passes/input/lexing.h"
#include "passes/input/macros.h"
#include "passes/language/language.h"

namespace clshrink::passes {

Source read_source(const Read& request) try {
  const std::string text = read_text(request.path);
  const std::vector<Token> tokens = lex(text);
  if (tokens.empty()) throw Refusal(fmt::format("{} holds no code. Give the path of a kernel file.", request.path));
  check_limits(tokens, request.path);
  const bool has_toolkit = language_for(request.predefined.options.extension).toolkit.has_value();
  MacroUse use;
  use.add(tokens);
  Source source{.files = {{request.path, text}}, .text = text};
  if (use.includes || !request.predefined.options.forced_headers.empty()) {
    // The headers decide which built-in macros are needed for their value, so a second run may differ.
    source = paste_headers(request, use);
    const std::set<std::string> evaluated = use.evaluated;
    for (const SourceFile& header : llvm::drop_begin(source.files)) use.add(lex(header.text));
    if (use.evaluated != evaluated && !has_toolkit) source = paste_headers(request, use);
  }
  source.tests_features = use.tests_features && !has_toolkit;
  source.target_macros = target_macros(request.predefined, use);
  return source;
} catch (const Refusal& refusal) {
  return {.refusal = refusal.what()};
}

std::string decode_file(const Decode& request) {
  try {
    return read_text(request.path);
  } catch (const Refusal&) {
    return "";
  }
}

}  // namespace clshrink::passes
