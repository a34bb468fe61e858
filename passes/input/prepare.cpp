// Turns the text that was read into tokens that know their file and line.
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

#include "passes/input/compiler.h"
#include "passes/input/files.h"
#include "passes/input/lexing.h"
#include "passes/input/macros.h"

namespace clshrink::passes {
namespace {

Origin line_of(const clang::Preprocessor& preprocessor, clang::SourceLocation place) {
  return {0, preprocessor.getSourceManager().getExpansionLineNumber(place)};
}

// Keeps a pragma that the preprocessor has no use for as one token.
class PragmaKeeper : public clang::PragmaHandler {
 public:
  PragmaKeeper(std::string prefix, std::vector<Token>& tokens) : prefix_(std::move(prefix)), tokens_(tokens) {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token& word) override {
    std::string text = prefix_;
    // An unroll count may be a macro. The names in "OPENCL EXTENSION" are macros too, but must stay.
    const bool expands = preprocessor.getSpelling(word) != "OPENCL";
    while (!word.isOneOf(clang::tok::eod, clang::tok::eof)) {
      text += ' ' + preprocessor.getSpelling(word);
      expands ? preprocessor.Lex(word) : preprocessor.LexUnexpandedToken(word);
    }
    tokens_.push_back(
        {.text = text, .origin = line_of(preprocessor, introducer.Loc), .starts_line = true, .whole_line = true});
  }

 private:
  std::string prefix_;
  std::vector<Token>& tokens_;
};

std::vector<Token> expand(const Prepare& request) {
  MacroUse use;
  use.add(lex(request.source.text));
  clang::IgnoringDiagConsumer ignored;
  const auto compiler = make_compiler("/kernel.cl", {}, {}, ignored);
  provide_file(*compiler, "/kernel.cl", request.source.text);

  std::vector<Token> tokens;
  preprocess(*compiler, predefinitions(request.predefined, use), [&](clang::Preprocessor& preprocessor) {
    preprocessor.AddPragmaHandler(new PragmaKeeper("#pragma", tokens));
    preprocessor.AddPragmaHandler("clang", new PragmaKeeper("#pragma clang", tokens));
    preprocessor.EnterMainSourceFile();
    clang::Token token;
    for (preprocessor.Lex(token); token.isNot(clang::tok::eof) && tokens.size() <= max_tokens;
         preprocessor.Lex(token)) {
      if (token.isAnnotation()) continue;
      const Origin origin = line_of(preprocessor, token.getLocation());
      const bool starts_line = tokens.empty() || tokens.back().origin != origin;
      tokens.push_back({.text = preprocessor.getSpelling(token), .origin = origin, .starts_line = starts_line});
    }
  });
  return tokens;
}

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
