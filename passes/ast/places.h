// The syntax tree of a text that still has its macros, and where its nodes were written.
#pragma once

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "passes/ast/parse.h"
#include "passes/ast/program.h"

namespace clshrink::passes {

inline void with_program(const std::string& text, const Options& options,
                         const std::function<void(const Program&)>& use) {
  parse(text, find_dialect(FindDialect{text, options}), [&](clang::ASTContext& tree) {
    const Text no_tokens;
    use(Program(no_tokens, &tree));
  });
}

// For what a macro made, these give the place where the macro is used.
inline Index offset_of(const Program& program, clang::SourceLocation place) {
  const clang::SourceManager& sources = program.tree().getSourceManager();
  return sources.getFileOffset(sources.getExpansionLoc(place));
}

inline Span bytes_of(const Program& program, clang::SourceRange range) {
  const clang::SourceManager& sources = program.tree().getSourceManager();
  const clang::SourceLocation last = sources.getExpansionRange(range.getEnd()).getEnd();
  return {offset_of(program, range.getBegin()),
          sources.getFileOffset(last) + clang::Lexer::MeasureTokenLength(last, sources, program.tree().getLangOpts())};
}

// With the attributes before it, of which "kernel" is one.
inline Span bytes_of(const Program& program, const clang::Decl* declaration) {
  Span bytes = bytes_of(program, declaration->getSourceRange());
  for (const clang::Attr* attribute : declaration->attrs()) {
    if (!attribute->isInherited() && attribute->getLocation().isValid())
      bytes.begin = std::min(bytes.begin, offset_of(program, attribute->getLocation()));
  }
  return bytes;
}

// The bytes that stand for exactly this code. No place at all for a part of a macro.
inline Span written(const Program& program, clang::SourceRange range) {
  const clang::SourceManager& sources = program.tree().getSourceManager();
  const clang::LangOptions& language = program.tree().getLangOpts();
  const bool is_whole =
      range.isValid() &&
      (range.getBegin().isFileID() || clang::Lexer::isAtStartOfMacroExpansion(range.getBegin(), sources, language)) &&
      (range.getEnd().isFileID() || clang::Lexer::isAtEndOfMacroExpansion(range.getEnd(), sources, language));
  return is_whole ? bytes_of(program, range) : Span{};
}

// Each loop with an unroll hint, and that hint.
inline llvm::DenseMap<const clang::Stmt*, const clang::Attr*> unroll_hints(const Program& program) {
  llvm::DenseMap<const clang::Stmt*, const clang::Attr*> hints;
  for (const auto* node : program.all<clang::Stmt>()) {
    for (const clang::Stmt* child : node->children()) {
      const auto* attributed = dyn_cast_or_null<clang::AttributedStmt>(child);
      if (attributed != nullptr && is_loop(skip_implicit(child)))
        hints[skip_implicit(child)] = attributed->getAttrs().front();
    }
  }
  return hints;
}

}  // namespace clshrink::passes
