// Gives the parts of an estimate their names, their places in the user's source, and the edits that switch them off.
#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include "passes/fix/refactorings.h"
#include "passes/profile/estimate.h"

namespace clshrink::passes {

using namespace clang;

namespace {

const FunctionDecl* function_around(const FunctionDecl* function) {
  return dyn_cast_or_null<FunctionDecl>(function->getParentFunctionOrMethod());
}

std::string arguments_in_name(const NamedDecl* named) {
  const TemplateArgumentList* list = nullptr;
  if (const auto* function = dyn_cast<FunctionDecl>(named)) list = function->getTemplateSpecializationArgs();
  if (const auto* record = dyn_cast<ClassTemplateSpecializationDecl>(named)) list = &record->getTemplateArgs();
  if (const auto* variable = dyn_cast<VarTemplateSpecializationDecl>(named)) list = &variable->getTemplateArgs();
  if (list == nullptr) return "";
  std::vector<std::string> arguments;
  for (const TemplateArgument& argument : list->asArray()) {
    const std::string tokens = spell_in_full(named->getASTContext(), argument);
    std::string& text = arguments.emplace_back(tokens.empty() ? "..." : "");
    for (const StringRef token : llvm::split(tokens, ' ')) {
      const bool needs_space = !text.empty() && !token.empty() &&
                               (text.back() == ',' || (isAsciiIdentifierContinue(text.back()) && is_word(token)));
      text += (needs_space ? " " : "") + token.str();
    }
  }
  return fmt::format("<{}>", fmt::join(arguments, ", "));
}

// "Bank<3, 1>::designed", "assemble<2, 3>::lambda"
std::string name_of(const NamedDecl* named) {
  const auto* function = dyn_cast<FunctionDecl>(named);
  if (function != nullptr && isLambdaCallOperator(function))
    return function_around(function) != nullptr ? name_of(function_around(function)) + "::lambda" : "lambda";
  const auto* scope = dyn_cast<NamedDecl>(named->getDeclContext());
  const bool is_scoped = isa_and_nonnull<NamespaceDecl, RecordDecl>(scope) && scope->getIdentifier() != nullptr;
  return (is_scoped ? name_of(scope) + "::" : "") + named->getNameAsString() + arguments_in_name(named);
}

// Types can be compared only by their size, without a header or a name that is in scope.
std::string condition_for(const FunctionDecl* function) {
  std::vector<std::string> tests;
  for (; function != nullptr; function = function_around(function)) {
    const FunctionTemplateDecl* generic = pattern_of(function)->getDescribedFunctionTemplate();
    if (generic == nullptr || function->getTemplateSpecializationArgs() == nullptr) continue;
    for (const auto& [parameter, argument] :
         llvm::zip(*generic->getTemplateParameters(), function->getTemplateSpecializationArgs()->asArray())) {
      if (parameter->isImplicit() || parameter->getName().empty()) continue;
      const std::string name = parameter->getNameAsString();
      if (argument.getKind() == TemplateArgument::Integral)
        tests.push_back(
            fmt::format("(long long){} == {}", name, argument.getAsIntegral().extOrTrunc(64).getSExtValue()));
      if (argument.getKind() == TemplateArgument::Type && argument.getAsType()->isArithmeticType())
        tests.push_back(fmt::format("sizeof({}) == {}", name,
                                    function->getASTContext().getTypeSizeInChars(argument.getAsType()).getQuantity()));
    }
  }
  return fmt::format("{}", fmt::join(tests, " && "));
}

// Just past the '{', even if that is written in a macro.
Index start_of_body(const FunctionDecl* function) {
  const SourceManager& sources = function->getASTContext().getSourceManager();
  const SourceLocation brace = sources.getSpellingLoc(function->getBody()->getBeginLoc());
  return isa<CompoundStmt>(function->getBody()) && sources.isWrittenInMainFile(brace) ? sources.getFileOffset(brace) + 1
                                                                                      : Span::nowhere;
}

// It takes only the two braces, so the body may hold anything that Clang cannot parse.
TextEdits emptying_of(const UserSource& source, const FunctionDecl* function) {
  const SourceRange braces = function->getBody()->getSourceRange();
  const Span body = bytes_of(source.program, braces);
  const bool is_needed = function->isConstexpr() && !isLambdaCallOperator(function);
  if (is_needed || braces.getBegin().isMacroID() || braces.getEnd().isMacroID() ||
      StringRef(source[body]).contains("define "))
    return {};
  return SourceEdits(source).insert(body.begin + 1, "\n#if 0\n").insert(body.end - 1, "\n#endif\n").edits();
}

CodeMap::Place place_of_function(const UserSource& source, const FunctionDecl* instance) {
  const FunctionDecl* function = pattern_of(instance);
  const bool has_result = !instance->getReturnType()->isVoidType();
  const bool is_exported =
      !is_kernel(function) && !function->isInlined() && function->isExternallyVisible() && !function->isTemplated();
  return {.offset = offset_of(source.program, function->getBeginLoc()),
          .cure = function->isInvalidDecl() ? TextEdits() : forbid_inlining(source, function).edits(),
          .emptying = has_result && !is_exported ? TextEdits() : emptying_of(source, function),
          .body = has_result ? Span::nowhere : start_of_body(function),
          .is_exported = is_exported};
}

// The functions that compute its value return at once. A table that is written out gets one element.
TextEdits cure_for_variable(const UserSource& source, const Estimate& estimate, std::size_t part) {
  SourceEdits edits(source);
  std::set<Index> bodies;
  for (const CodeMap::Use& use : estimate.map.parts[part].uses) {
    const FunctionDecl* function = estimate.nodes[use.part].function;
    if (function != nullptr && bodies.insert(start_of_body(function)).second)
      edits.insert(start_of_body(function), function->getReturnType()->isVoidType() ? "return;" : "return {};");
  }
  if (!bodies.empty()) return edits.edits();
  const VarDecl* variable = estimate.nodes[part].variable;
  std::string bounds;
  for (const Type* type = variable->getType().getTypePtr(); type->isArrayType();
       type = type->getArrayElementTypeNoTypeQual())
    bounds += "[1]";
  return edits
      .replace({source.span(variable->getLocation()).end, source.span(variable->getInit()).end}, bounds + " = {0}")
      .edits();
}

}  // namespace

CodeMap map_code(const MapCode& request) {
  CodeMap map;
  with_program(request.text, as_costly(request.options), [&](const Program& program) {
    const UserSource source(program, request.text, request.options);
    Estimate estimate = estimate_code(program);
    // An instance keeps the locations of its template.
    std::map<SourceLocation, const Stmt*> written_loops;
    for (const Stmt* node : program.all<Stmt>())
      if (is_loop(node)) written_loops[node->getBeginLoc()] = node;
    std::map<SourceLocation, std::size_t> places;
    for (std::size_t index = 0; index < estimate.nodes.size(); ++index) {
      const auto [function, loop, variable] = estimate.nodes[index];
      const NamedDecl* named = variable != nullptr ? static_cast<const NamedDecl*>(variable) : function;
      if (!program.is_written(named)) continue;  // no part uses it
      const SourceLocation location = loop != nullptr       ? loop->getBeginLoc()
                                      : variable != nullptr ? variable->getLocation()
                                                            : function->getBody()->getBeginLoc();
      const auto [place, is_new] = places.try_emplace(location, places.size());
      CodeMap::Part& part = estimate.map.parts[index];
      part.place = place->second;
      part.name = name_of(named);
      if (loop == nullptr && variable == nullptr) part.condition = condition_for(function);
      if (!is_new) continue;
      const Index offset = offset_of(program, location);
      estimate.map.places.push_back(
          variable != nullptr
              ? CodeMap::Place{CodeMap::Kind::variable, offset, cure_for_variable(source, estimate, index)}
          : loop == nullptr
              ? place_of_function(source, function)
              : CodeMap::Place{CodeMap::Kind::loop, offset,
                               written_loops.contains(location) ? unroll(source, written_loops[location], 1).edits()
                                                                : TextEdits()});
    }
    map = std::move(estimate.map);
  });
  return map;
}

}  // namespace clshrink::passes
