// Refactorings that change how a function is inlined.
#include <fmt/format.h>

#include <clang/AST/ASTLambda.h>

#include "passes/fix/refactorings.h"

namespace clshrink::passes {

using namespace clang;

namespace {

bool lacks_definition(const Program& program, const FunctionDecl* function) {
  return !program.tree().getLangOpts().CPlusPlus && function->isInlined() && function->isExternallyVisible() &&
         !is_kernel(function) && !function->isInlineDefinitionExternallyVisible() &&
         !program.references(function).empty();
}

// A function that is no longer inlined needs a definition.
void add_definition(const UserSource& source, const FunctionDecl* function, SourceEdits& edits) {
  if (!lacks_definition(source.program, function)) return;
  // `static` must stand on the first declaration, and other options may bring in an earlier one.
  const FunctionDecl* first = function->getFirstDecl();
  const bool is_first =
      source.configuration.first_mention(first->getName()) >= offset_of(source.program, first->getBeginLoc());
  edits.insert(is_first ? source.start_of(first->getBeginLoc()) : Span::nowhere, "static ");
}

StringRef word_at(const ASTContext& tree, SourceLocation place) {
  const SourceManager& sources = tree.getSourceManager();
  const SourceLocation spelling = sources.getSpellingLoc(place);
  return {sources.getCharacterData(spelling), Lexer::MeasureTokenLength(spelling, sources, tree.getLangOpts())};
}

// What to write for the word in the user's text that brings in the attribute at `place`, so that it says
// `attribute` instead. A macro is spelt out, since other functions use it too. Nothing for a macro with arguments.
std::optional<std::string> respelt(const ASTContext& tree, SourceLocation place, const std::string& attribute,
                                   const std::string& noinline) {
  const SourceManager& sources = tree.getSourceManager();
  std::string text = attribute;
  while (place.isMacroID()) {
    const CharSourceRange use = sources.getImmediateExpansionRange(place);
    if (sources.isMacroArgExpansion(place) || use.getBegin() != use.getEnd()) return std::nullopt;
    const auto [expansion, offset] = sources.getDecomposedLoc(place);
    const char* start = sources.getCharacterData(sources.getImmediateSpellingLoc(place)) - offset;
    std::string body(start, sources.getFileIDSize(expansion));
    body.replace(offset, word_at(tree, place).size(), text);
    place = use.getBegin();
    text = word_at(tree, place) == "__forceinline__" ? "inline " + noinline : body;
  }
  std::ranges::replace_if(text, [](char letter) { return letter == '\\' || letter == '\r' || letter == '\n'; }, ' ');
  return text;
}

// Compilers differ on whether always_inline or noinline wins, so the one replaces the other wherever it is written.
SourceEdits in_place_of_always_inline(const UserSource& source, const FunctionDecl* function,
                                      const std::string& attribute, const std::string& spelling) {
  SourceEdits edits(source);
  for (const FunctionDecl* declaration : function->redecls()) {
    for (const auto* forced : declaration->specific_attrs<AlwaysInlineAttr>()) {
      if (forced->isInherited()) continue;
      const SourceLocation place = forced->getRange().getEnd();
      const std::optional<std::string> text = respelt(source.program.tree(), place, attribute, spelling);
      const Span word = bytes_of(source.program, place);
      if (text && !source.configuration.has_macro(word)) {
        edits.replace(word, *text);
        continue;
      }
      // Spelt out, a macro that the options choose would be wrong under other options.
      const Span line = source.line_around(word.begin);
      const std::string name = word_at(source.program.tree(), place).str();
      edits.insert(line.begin, fmt::format("#define {} {}\n", name, attribute))
          .insert(source.start_of(declaration->getInnerLocStart()), spelling + ' ')
          .insert(line.end, "\n#undef " + name);
    }
  }
  return edits;
}

SourceEdits with_attribute(const UserSource& source, const FunctionDecl* function, const std::string& attribute,
                           const std::string& spelling) {
  SourceEdits edits = function->hasAttr<AlwaysInlineAttr>()
                          ? in_place_of_always_inline(source, function, attribute, spelling)
                          : SourceEdits(source).insert(source.start_of(function->getInnerLocStart()), spelling + ' ');
  if (!edits.edits().empty()) add_definition(source, function, edits);
  return edits;
}

}  // namespace

// inline float f()  ->  static inline float f()
SourceEdits make_static(const UserSource& source, const FunctionDecl* function) {
  SourceEdits edits(source);
  add_definition(source, function, edits);
  return edits;
}

// float f()  ->  __attribute__((noinline)) float f()
SourceEdits forbid_inlining(const UserSource& source, const FunctionDecl* function) {
  if (is_kernel(function) || isLambdaCallOperator(function) || function->hasAttr<NoInlineAttr>()) return {};
  return with_attribute(source, function, "noinline", source.language.noinline);
}

SourceEdits forbid_optimising(const UserSource& source, const FunctionDecl* function) {
  if (isLambdaCallOperator(function) || function->hasAttr<OptimizeNoneAttr>()) return {};
  return with_attribute(source, function, "optnone", "__attribute__((optnone))");
}

}  // namespace clshrink::passes
