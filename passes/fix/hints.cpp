// Refactorings that only tell the compiler how to treat the code.
#include <fmt/format.h>

#include "passes/fix/refactorings.h"
#include "passes/input/lexing.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// The place for text that must come straight before this token. For a token from a macro, that place exists only if the
// token starts the expansion.
Index start_of(const Program& program, SourceLocation place) {
  const bool is_reachable =
      place.isFileID() ||
      Lexer::isAtStartOfMacroExpansion(place, program.tree().getSourceManager(), program.tree().getLangOpts());
  return is_reachable ? offset_of(program, place) : Span::nowhere;
}

bool lacks_definition(const Program& program, const FunctionDecl* function) {
  return !program.tree().getLangOpts().CPlusPlus && function->isInlined() && function->isExternallyVisible() &&
         !is_kernel(function) && !function->isInlineDefinitionExternallyVisible() &&
         !program.references(function).empty();
}

// A function that is no longer inlined needs a definition.
SourceEdits with_attribute(const UserSource& source, const FunctionDecl* function, std::string_view attribute) {
  SourceEdits edits(source);
  edits.insert(start_of(source.program, function->getInnerLocStart()), fmt::format("{} ", attribute));
  if (lacks_definition(source.program, function))
    edits.insert(start_of(source.program, function->getFirstDecl()->getBeginLoc()), "static ");
  return edits;
}

// In whichever way the hint is spelt.
SourceEdits replace_hint(const UserSource& source, const Attr* hint, Index loop, std::uint64_t factor) {
  const Span bytes = bytes_of(source.program, hint->getLocation());
  const Span line = source.line_around(bytes.begin);
  const StringRef content = source.text.slice(line.begin, line.end);
  if (content.ltrim().starts_with("#")) {
    if (content.ends_with("\\") || content.contains("/*")) return {};
    const auto hash = static_cast<Index>(source.text.find('#', line.begin));
    return SourceEdits(source).replace({hash, line.end}, fmt::format("#pragma unroll {}", factor));
  }
  const bool is_spelt_out = hint->getLocation().isFileID();
  const Span old = is_spelt_out ? bytes_of(source.program, hint->getRange()) : bytes;
  // A macro that holds the loop too cannot be replaced.
  if (old.end > loop || !line.holds(old)) return {};
  return SourceEdits(source).replace(old, is_spelt_out ? fmt::format("opencl_unroll_hint({})", factor)
                                                       : fmt::format("_Pragma(\"unroll {}\")", factor));
}

}  // namespace

// inline float f()  ->  static inline float f()
SourceEdits make_static(const UserSource& source, const FunctionDecl* function) {
  if (!lacks_definition(source.program, function)) return {};
  return SourceEdits(source).insert(start_of(source.program, function->getFirstDecl()->getBeginLoc()), "static ");
}

// float f()  ->  __attribute__((noinline)) float f()
// Where the function is also always_inline, Clang lets noinline win.
SourceEdits forbid_inlining(const UserSource& source, const FunctionDecl* function) {
  if (is_kernel(function) || function->hasAttr<NoInlineAttr>()) return {};
  // nvcc takes the two together for an error.
  for (const auto* forced : function->specific_attrs<AlwaysInlineAttr>()) {
    const Span bytes = bytes_of(source.program, forced->getLocation());
    if (source[bytes] == "__forceinline__")
      return SourceEdits(source).replace(bytes, "inline " + source.language.noinline);
  }
  return with_attribute(source, function, source.language.noinline);
}

SourceEdits forbid_optimising(const UserSource& source, const FunctionDecl* function) {
  return function->hasAttr<OptimizeNoneAttr>() ? SourceEdits()
                                               : with_attribute(source, function, "__attribute__((optnone))");
}

// kernel void k() {}  ->  the same, which with -DONE_KERNEL is built only under -DKERNEL_k
SourceEdits guard_kernel(const UserSource& source, const FunctionDecl* function) {
  if (!is_kernel(function) || !source.program.references(function).empty()) return {};
  const Span lines = source.lines_of(function);
  const bool affects_the_rest = llvm::any_of(lex(source[lines]), [](const Token& token) {
    const auto words = token.whole_line ? directive_words(token) : std::vector<std::string>{};
    return !words.empty() && (words[0] == "define" || words[0] == "undef" || words[0] == "line");
  });
  if (affects_the_rest) return {};
  return SourceEdits(source)
      .insert(lines.begin, fmt::format("#if !defined(ONE_KERNEL) || defined(KERNEL_{})\n", function->getNameAsString()))
      .insert(lines.end, "\n#endif");
}

// for (...)  ->  #pragma unroll 1  for (...)
SourceEdits unroll(const UserSource& source, const Stmt* loop, std::uint64_t factor) {
  if (const Attr* hint = source.unroll_hint(loop))
    return replace_hint(source, hint, offset_of(source.program, loop->getBeginLoc()), factor);
  const Index offset = start_of(source.program, loop->getBeginLoc());
  if (offset == Span::nowhere) return {};
  const Index line = source.line_around(offset).begin;
  if (source.text.slice(line, offset).trim().empty())
    return SourceEdits(source).insert(line, fmt::format("#pragma unroll {}\n", factor));
  return SourceEdits(source).insert(offset, fmt::format("_Pragma(\"unroll {}\") ", factor));
}

// int x = 1;  ->  volatile int x = 1;
SourceEdits make_volatile(const UserSource& source, const DeclStmt* declaration) {
  const auto is_private_number = [&](const Decl* declared) {
    const auto* variable = dyn_cast<VarDecl>(declared);
    if (variable == nullptr || !variable->hasLocalStorage() || !may_be_private(variable->getType())) return false;
    const auto takes_address = [&](const Stmt* use) {
      const auto* unary = dyn_cast_or_null<UnaryOperator>(source.program.parent(use));
      return unary != nullptr && unary->getOpcode() == UO_AddrOf;
    };
    // A constant may be the size of an array.
    const QualType type = variable->getType();
    return (type->isArithmeticType() || type->isVectorType()) && !type.isConstQualified() &&
           !type.isVolatileQualified() && llvm::none_of(source.program.references(variable), takes_address);
  };
  if (!llvm::all_of(declaration->decls(), is_private_number)) return {};
  return SourceEdits(source).insert(start_of(source.program, declaration->getBeginLoc()), "volatile ");
}

}  // namespace clshrink::passes
