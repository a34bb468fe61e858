#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>

#include <span>

#include "passes/input/compiler.h"
#include "passes/input/lexing.h"
#include "passes/input/macros.h"

namespace clshrink::passes {
namespace {

Origin line_of(const clang::Preprocessor& preprocessor, clang::SourceLocation place) {
  return {0, preprocessor.getSourceManager().getExpansionLineNumber(place)};
}

bool is_in_kernel(const clang::Preprocessor& preprocessor, clang::SourceLocation place) {
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  return sources.isWrittenInMainFile(sources.getExpansionLoc(place));
}

// For a number that is all that a macro stands for, brackets and a sign aside.
Index constant_of(clang::Preprocessor& preprocessor, const clang::Token& token) {
  constexpr unsigned longest_definition = 4;
  if (token.isNot(clang::tok::numeric_constant) || !token.getLocation().isMacroID()) return 0;
  const llvm::StringRef name = preprocessor.getImmediateMacroName(token.getLocation());
  const clang::MacroInfo* macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(name));
  const bool is_number = macro != nullptr && macro->isObjectLike() && macro->getNumTokens() <= longest_definition;
  return is_number ? constant_named(name) : 0;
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
    if (is_in_kernel(preprocessor, introducer.Loc))
      tokens_.push_back(
          {.text = text, .origin = line_of(preprocessor, introducer.Loc), .starts_line = true, .whole_line = true});
  }

 private:
  std::string prefix_;
  std::vector<Token>& tokens_;
};

// Collects the #include lines that stay, and the kernel's macros that those headers look at.
class IncludeKeeper : public clang::PPCallbacks {
 public:
  IncludeKeeper(clang::Preprocessor& preprocessor, const Toolkit& toolkit, std::vector<Token>& lines)
      : preprocessor_(preprocessor), toolkit_(toolkit), lines_(lines) {}

  // NOLINTNEXTLINE(readability-function-size): the parameters are Clang's
  void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*keyword*/, llvm::StringRef name,
                          bool is_angled, clang::CharSourceRange /*range*/, clang::OptionalFileEntryRef /*file*/,
                          llvm::StringRef /*folder*/, llvm::StringRef /*relative*/, const clang::Module* /*module*/,
                          bool /*imported*/, clang::SrcMgr::CharacteristicKind kind) override {
    if (!is_in_kernel(preprocessor_, hash)) return;
    const bool is_system = is_angled || clang::SrcMgr::isSystem(kind);
    add(is_system ? "#include <" + name.str() + '>' : "#include \"" + name.str() + '"', hash, lines_.size());
  }

  void MacroDefined(const clang::Token& name, const clang::MacroDirective* macro) override {
    if (!is_in_kernel(preprocessor_, name.getLocation()) &&
        toolkit_.keywords.contains(name.getIdentifierInfo()->getName().str()))
      const_cast<clang::MacroInfo*>(macro->getMacroInfo())->DisableMacro();
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro, clang::SourceRange /*range*/,
                    const clang::MacroArgs* /*arguments*/) override {
    note_use(name, macro);
  }
  void Defined(const clang::Token& name, const clang::MacroDefinition& macro, clang::SourceRange /*range*/) override {
    note_use(name, macro);
  }
  void Ifdef(clang::SourceLocation /*place*/, const clang::Token& name, const clang::MacroDefinition& macro) override {
    note_use(name, macro);
  }
  void Ifndef(clang::SourceLocation /*place*/, const clang::Token& name, const clang::MacroDefinition& macro) override {
    note_use(name, macro);
  }

 private:
  void note_use(const clang::Token& name, const clang::MacroDefinition& macro) {
    const clang::MacroInfo* info = macro.getMacroInfo();
    if (info == nullptr || info->isBuiltinMacro() || lines_.empty() ||
        !is_in_kernel(preprocessor_, info->getDefinitionLoc()) || is_in_kernel(preprocessor_, name.getLocation()))
      return;
    const auto definition =
        clang::CharSourceRange::getTokenRange(info->getDefinitionLoc(), info->getDefinitionEndLoc());
    const llvm::StringRef text =
        clang::Lexer::getSourceText(definition, preprocessor_.getSourceManager(), preprocessor_.getLangOpts());
    add(lex("#define " + text.str()).front().text, info->getDefinitionLoc(), lines_.size() - 1);
  }

  void add(const std::string& text, clang::SourceLocation place, std::size_t position) {
    if (std::ranges::count(lines_, text, &Token::text) > 0) return;
    lines_.insert(lines_.begin() + static_cast<long>(position),
                  {.text = text, .origin = line_of(preprocessor_, place), .starts_line = true, .whole_line = true});
  }

  clang::Preprocessor& preprocessor_;
  const Toolkit& toolkit_;
  std::vector<Token>& lines_;
};

std::vector<Token> expand_once(const std::string& text, const Predefined& predefined, std::vector<Token>& includes) {
  MacroUse use;
  use.add(lex(text));
  clang::IgnoringDiagConsumer ignored;
  const std::optional<Toolkit>& toolkit = language_for(predefined.options.extension).toolkit;
  const auto compiler = make_compiler("/kernel.cl", toolkit ? predefined.options : Options(), {}, ignored);
  provide_file(*compiler, "/kernel.cl", text);

  std::vector<Token> tokens;
  preprocess(*compiler, predefinitions(predefined, use), [&](clang::Preprocessor& preprocessor) {
    preprocessor.AddPragmaHandler(new PragmaKeeper("#pragma", tokens));
    preprocessor.AddPragmaHandler("clang", new PragmaKeeper("#pragma clang", tokens));
    if (toolkit) preprocessor.addPPCallbacks(std::make_unique<IncludeKeeper>(preprocessor, *toolkit, includes));
    preprocessor.EnterMainSourceFile();
    clang::Token token;
    for (preprocessor.Lex(token); token.isNot(clang::tok::eof) && tokens.size() <= max_tokens;
         preprocessor.Lex(token)) {
      if (token.isAnnotation() || !is_in_kernel(preprocessor, token.getLocation())) continue;
      const Origin origin = line_of(preprocessor, token.getLocation());
      const bool starts_line = tokens.empty() || tokens.back().origin != origin;
      tokens.push_back({.text = preprocessor.getSpelling(token), .origin = origin, .starts_line = starts_line});
      tokens.back().constant = constant_of(preprocessor, token);
    }
  });
  return tokens;
}

std::span<const Token> take_line(std::span<const Token>& tokens, Index line) {
  const auto taken = tokens.first(
      std::ranges::find_if(tokens, [&](const Token& token) { return token.origin.line > line; }) - tokens.begin());
  tokens = tokens.subspan(taken.size());
  return taken;
}

// Line by line, since both come from one text.
void merge_sides(std::span<const Token> device, std::span<const Token> host, const Language& language,
                 std::vector<Token>& merged) {
  std::vector<Token> only_device, only_host;
  for (Index line = 1; !device.empty() || !host.empty() || !only_device.empty() || !only_host.empty(); ++line) {
    const bool is_end = device.empty() && host.empty();
    const std::span<const Token> for_device = take_line(device, line), for_host = take_line(host, line);
    if (!std::ranges::equal(for_device, for_host, {}, &Token::text, &Token::text)) {
      llvm::append_range(only_device, for_device);
      llvm::append_range(only_host, for_host);
      continue;
    }
    if ((is_end || !for_device.empty()) && (!only_device.empty() || !only_host.empty())) {
      const Origin origin = (only_device.empty() ? only_host : only_device).front().origin;
      const auto add = [&](const std::string& directive, const std::vector<Token>& branch) {
        merged.push_back({.text = directive, .origin = origin, .starts_line = true, .whole_line = true});
        llvm::append_range(merged, branch);
      };
      add("#ifdef " + language.device_macro, std::exchange(only_device, {}));
      add("#else", std::exchange(only_host, {}));
      add("#endif", {});
    }
    llvm::append_range(merged, for_device);
  }
}

}  // namespace

std::vector<Token> expand(const Prepare& request) {
  std::vector<Token> tokens;
  const std::vector<Token> device = expand_once(request.source.text, request.predefined, tokens);
  const Language& language = language_for(request.predefined.options.extension);
  if (language.device_macro.empty() || !request.predefined.options.command.builds_host_code) {
    llvm::append_range(tokens, device);
    return tokens;
  }
  Predefined for_host = request.predefined;
  for_host.options.definitions += fmt::format("#undef {}\n", language.device_macro);
  const std::vector<Token> host = expand_once(request.source.text, for_host, tokens);
  merge_sides(device, host, language, tokens);
  return tokens;
}

}  // namespace clshrink::passes
