// Refactorings that only tell the compiler how to treat a kernel function, a loop or a variable.
#include <fmt/format.h>

#include "passes/fix/refactorings.h"
#include "passes/input/lexing.h"

namespace clshrink::passes {

using namespace clang;

namespace {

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

// The uses of variables in which only the value counts, and not the type that volatile would change.
void add_plain_uses(const Stmt* node, llvm::DenseMap<const Decl*, std::size_t>& counts) {
  const Expr* operand = changed_by(node);
  if (const auto* cast = dyn_cast<ImplicitCastExpr>(node); cast != nullptr && cast->getCastKind() == CK_LValueToRValue)
    operand = cast->getSubExpr();
  if (const auto* use = dyn_cast_or_null<DeclRefExpr>(operand != nullptr ? operand->IgnoreParens() : nullptr))
    ++counts[use->getDecl()];
  for (const Stmt* child : node->children())
    if (child != nullptr) add_plain_uses(child, counts);
}

// In C++, volatile takes part in overloading and in decltype. Each mention of the name must be a plain use, since one
// that this parse does not see, as in an assert(), may be anything.
bool is_volatile_harmless_in_cpp(const UserSource& source, const DeclStmt* declaration) {
  const FunctionDecl* function = source.program.function_of(declaration);
  const Stmt* scope = source.program.parent(declaration);
  if (function->isConstexpr() || scope == nullptr || !source.is_plain(function->getBody())) return false;
  llvm::DenseMap<const Decl*, std::size_t> plain_uses;
  add_plain_uses(scope, plain_uses);
  return llvm::all_of(declaration->decls(), [&](const Decl* declared) {
    const auto* variable = cast<VarDecl>(declared);
    const Span rest{bytes_of(source.program, variable->getLocation()).end, source.span(scope).end};
    return !source.configuration.may_change(variable) && variable->getType()->getContainedAutoType() == nullptr &&
           rest.valid() &&
           source.configuration.count_mentions(rest, variable->getName()) == plain_uses.lookup(variable);
  });
}

}  // namespace

// kernel void k() {}  ->  the same, which with -DONE_KERNEL is built only under -DKERNEL_k
SourceEdits guard_kernel(const UserSource& source, const FunctionDecl* function) {
  if (!is_kernel(function) || !source.program.references(function).empty() ||
      function->getTemplatedKind() != FunctionDecl::TK_NonTemplate)
    return {};
  const Span lines = source.lines_of(function);
  const bool affects_the_rest = llvm::any_of(lex(source[lines]), [](const Token& token) {
    const auto words = directive_words(token);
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
  const Index offset = source.start_of(loop->getBeginLoc());
  if (offset == Span::nowhere) return {};
  // Two hints on one loop are an error. A branch that has no #else yet can take ours there.
  if (const Span hidden = source.configuration.hidden_hint_before(offset); hidden.valid()) {
    const std::vector<Token> lines = lex(source[hidden]);
    const bool is_lone_pragma =
        lines.size() == 2 && lines[0].whole_line && llvm::is_contained(directive_words(lines[1]), "pragma");
    if (!is_lone_pragma) return {};
    return SourceEdits(source).insert(source.line_around(hidden.end).begin,
                                      fmt::format("#else\n#pragma unroll {}\n", factor));
  }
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
    const auto is_pointed_to = [&](const Stmt* use) { return takes_address(source.program.parent(use)); };
    // A constant may be the size of an array.
    const QualType type = variable->getType();
    return (type->isArithmeticType() || type->isVectorType()) && !type.isConstQualified() &&
           !type.isVolatileQualified() && llvm::none_of(source.program.references(variable), is_pointed_to);
  };
  if (!llvm::all_of(declaration->decls(), is_private_number)) return {};
  if (source.program.is_cpp() && !is_volatile_harmless_in_cpp(source, declaration)) return {};
  return SourceEdits(source).insert(source.start_of(declaration->getBeginLoc()), "volatile ");
}

}  // namespace clshrink::passes
