// The edits from which workarounds are made.
#include <fmt/format.h>

#include "passes/analysis/compile_cost.h"
#include "passes/explain/places.h"
#include "passes/input/lexing.h"

namespace clshrink::passes {

using namespace clang;

namespace {

Span line_around(StringRef text, Index offset) {
  return {static_cast<Index>(text.take_front(offset).find_last_of("\r\n") + 1),
          static_cast<Index>(std::min(text.find_first_of("\r\n", offset), text.size()))};
}

// Whether text that is put before the macro, if there is one, comes straight before this token.
bool is_reachable(const Program& program, SourceLocation place) {
  return place.isFileID() ||
         Lexer::isAtStartOfMacroExpansion(place, program.tree().getSourceManager(), program.tree().getLangOpts());
}

TextEdits put_before(const Program& program, const Decl* declaration, const std::string& words) {
  if (!is_reachable(program, declaration->getBeginLoc())) return {};
  return {{offset_of(program, declaration->getBeginLoc()), 0, words}};
}

// inline float f()  ->  static inline float f()
TextEdits make_static(const Program& program, const FunctionDecl* function) {
  const bool lacks_definition = !program.tree().getLangOpts().CPlusPlus && function->isInlined() &&
                                function->isExternallyVisible() && !is_kernel(function) &&
                                !function->isInlineDefinitionExternallyVisible();
  if (!lacks_definition || program.references(function).empty()) return {};
  return put_before(program, function->getFirstDecl(), "static ");
}

// float f()  ->  __attribute__((noinline)) float f()
// Where the function is also always_inline, Clang lets noinline win.
TextEdits no_inlining(const Program& program, const FunctionDecl* function) {
  if (is_kernel(function) || function->hasAttr<NoInlineAttr>() || program.references(function).empty()) return {};
  TextEdits edits = put_before(program, function, "__attribute__((noinline)) ");
  if (!edits.empty()) llvm::append_range(edits, make_static(program, function));
  return edits;
}

// kernel void k() {}  ->  the same, between #if and #endif
TextEdits guard(const Program& program, StringRef text, const FunctionDecl* function) {
  if (!is_kernel(function) || !program.references(function).empty() || function->getEndLoc().isMacroID()) return {};
  Span bytes = bytes_of(program, function->getSourceRange());
  for (const Attr* attribute : function->attrs()) {
    if (!attribute->isInherited() && attribute->getLocation().isValid())
      bytes.begin = std::min(bytes.begin, offset_of(program, attribute->getLocation()));
  }
  const Span lines{line_around(text, bytes.begin).begin, line_around(text, bytes.end).end};
  const StringRef after = text.slice(bytes.end, lines.end).trim("; \t");
  const bool shares_a_line = text.slice(lines.begin, bytes.begin).find_first_of(";}/") != StringRef::npos ||
                             !(after.empty() || after.starts_with("//"));
  const bool affects_the_rest = llvm::any_of(lex(text.slice(bytes.begin, bytes.end).str()), [](const Token& token) {
    const auto words = token.whole_line ? directive_words(token) : std::vector<std::string>{};
    return !words.empty() && (words[0] == "define" || words[0] == "undef" || words[0] == "line");
  });
  if (shares_a_line || affects_the_rest) return {};
  return {
      {lines.begin, 0, fmt::format("#if !defined(ONE_KERNEL) || defined(KERNEL_{})\n", function->getNameAsString())},
      {lines.end, 0, "\n#endif"}};
}

// #pragma unroll  ->  #pragma unroll 1, in whichever way the hint is spelt
TextEdits replace_hint(const Program& program, StringRef text, const Attr* hint, Index loop) {
  const Span bytes = bytes_of(program, hint->getLocation());
  const Span line = line_around(text, bytes.begin);
  const StringRef content = text.slice(line.begin, line.end);
  if (content.ltrim().starts_with("#")) {
    if (content.ends_with("\\") || content.contains("/*")) return {};
    const auto hash = static_cast<Index>(text.find('#', line.begin));
    return {{hash, line.end - hash, "#pragma unroll 1"}};
  }
  const bool is_spelt_out = hint->getLocation().isFileID();
  const Span old = is_spelt_out ? bytes_of(program, hint->getRange()) : bytes;
  // A macro that holds the loop too cannot be replaced.
  if (old.end > loop || !line.holds(old)) return {};
  return {{old.begin, old.size(), is_spelt_out ? "opencl_unroll_hint(1)" : "_Pragma(\"unroll 1\")"}};
}

TextEdits no_unrolling(const Program& program, StringRef text, const Stmt* loop, const Attr* hint) {
  const Index offset = offset_of(program, loop->getBeginLoc());
  if (hint != nullptr) return replace_hint(program, text, hint, offset);
  if (!is_reachable(program, loop->getBeginLoc())) return {};
  const Span line = line_around(text, offset);
  if (text.slice(line.begin, offset).trim().empty()) return {{line.begin, 0, "#pragma unroll 1\n"}};
  return {{offset, 0, "_Pragma(\"unroll 1\") "}};
}

}  // namespace

Outline find_outline(const FindOutline& request) {
  Outline outline;
  with_program(request.text, request.options, [&](const Program& program) {
    for (const FunctionDecl* function : program.definitions()) {
      outline.functions.push_back({function->getNameAsString(), bytes_of(program, function->getSourceRange()),
                                   is_kernel(function), no_inlining(program, function), make_static(program, function),
                                   guard(program, request.text, function)});
    }
    const auto hints = unroll_hints(program);
    for (const auto* node : program.all<Stmt>()) {
      if (!is_loop(node)) continue;
      outline.loops.push_back(
          {offset_of(program, node->getBeginLoc()), no_unrolling(program, request.text, node, hints.lookup(node))});
    }
    for (const auto& [count, sites, callee] : heaviest_path(program)) {
      Outline::Multiplier& multiplier = outline.multipliers.emplace_back(Outline::Multiplier{count});
      multiplier.function = program.function_of(sites.front())->getNameAsString();
      for (const Stmt* site : sites) {
        multiplier.offsets.push_back(offset_of(program, site->getBeginLoc()));
        if (callee == nullptr)
          llvm::append_range(multiplier.removal, no_unrolling(program, request.text, site, hints.lookup(site)));
      }
      if (callee == nullptr) continue;
      multiplier.callee = callee->getNameAsString();
      multiplier.removal = no_inlining(program, callee);
    }
  });
  return outline;
}

std::vector<Origin> trace_lines(const TraceLines& request) {
  Source source{.text = request.text};
  for (const std::string& path : request.files) source.files.push_back({path});
  return origins_of_lines(source);
}

}  // namespace clshrink::passes
