#include <clang/Format/Format.h>

#include "passes/protocol/requests.h"

namespace clshrink::passes {

std::string lay_out(const LayOut& request) {
  // Cuts leave line breaks in odd places, so libFormat is given none but those after statements.
  Kernel kernel = request.kernel;
  const Token* previous = nullptr;
  int parentheses = 0;
  for (Token& token : kernel.tokens) {
    token.starts_line = previous != nullptr && previous->text == ";" && parentheses == 0;
    parentheses += static_cast<int>(token.text == "(") - static_cast<int>(token.text == ")");
    previous = &token;
  }
  const std::string text = render(kernel).text;

  namespace format = clang::format;
  format::FormatStyle style = format::getLLVMStyle();
  style.ColumnLimit = 100;
  style.AllowShortFunctionsOnASingleLine = format::FormatStyle::SFS_Empty;
  style.SeparateDefinitionBlocks = format::FormatStyle::SDS_Always;
  // Only white space may change, or the saved kernel would be taken for one that the user has edited.
  style.BreakStringLiterals = style.FixNamespaceComments = false;
  style.SortUsingDeclarations = format::FormatStyle::SUD_Never;
  style.SkipMacroDefinitionBody = !request.with_macros;
  style.AlignEscapedNewlines = format::FormatStyle::ENAS_DontAlign;
  const clang::tooling::Range all(0, static_cast<unsigned>(text.size()));
  auto formatted = clang::tooling::applyAllReplacements(text, format::reformat(style, text, all));
  if (formatted) return *formatted;
  llvm::consumeError(formatted.takeError());
  return text;
}

}  // namespace clshrink::passes
