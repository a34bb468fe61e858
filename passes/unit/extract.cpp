// int g(int a) {...}  int f(int a, int *p) { return g(a) + *p; }  kernel void k() {... f(x, &y) ...}  ->
// int g(int a) {...}  int f(int a, global int *p) {...}  kernel void unit(global int *out, int a, global int *p) {
// *out = f(a, p); }
#include <numeric>

#include "passes/analysis/compile_cost.h"
#include "passes/ast/expression_uses.h"
#include "passes/ast/parse.h"
#include "passes/ast/rewrite.h"
#include "passes/protocol/requests.h"

namespace clshrink::passes {

using namespace clang;

namespace {

using Items = std::map<Index, Span>;  // top-level declarations, by their first token

class Dependencies {
 public:
  explicit Dependencies(const Program& program) : tokens_(program.tokens()) {
    for (const auto* named : program.all<NamedDecl>()) {
      const Span item = program.span(named).valid() ? tokens_.item_at(program.name(named)) : Span{};
      if (item.valid() && named->getIdentifier() != nullptr && named->isDefinedOutsideFunctionOrMethod() &&
          !isa<FieldDecl, ParmVarDecl>(named))
        declared_in_.emplace(named->getName(), item);
    }
  }

  // The item and all that it names, in turn. Nothing if that is more than `max_tokens`.
  std::optional<Items> of(Span item, std::size_t max_tokens) const {
    Items items;
    std::size_t size = 0;
    for (std::vector<Span> unread{item}; !unread.empty();) {
      const Span next = unread.back();
      unread.pop_back();
      if (!items.emplace(next.begin, next).second) continue;
      if ((size += next.size()) > max_tokens) return std::nullopt;
      for (Index token = next.begin; token < next.end; ++token) {
        for (auto [at, end] = declared_in_.equal_range(tokens_[token]); at != end; ++at) unread.push_back(at->second);
      }
    }
    return items;
  }

 private:
  const Tokens& tokens_;
  std::multimap<std::string_view, Span> declared_in_;
};

bool points_to_private(QualType type) {
  if (!type->isPointerType()) return false;
  const LangAS space = type->getPointeeType().getAddressSpace();
  return space == LangAS::opencl_private || space == LangAS::opencl_generic;
}

std::string tokens_in(const Program& program, Span span) {
  std::string text;
  for (Index token = span.begin; token < span.end; ++token) text.append(program.tokens()[token]) += ' ';
  return text;
}

// A kernel function that passes its parameters on, and stores the result.
std::string caller_of(const Program& program, const FunctionDecl* function) {
  const bool has_result = !function->getReturnType()->isVoidType();
  std::string parameters = has_result ? "global " + spell(function->getReturnType()) + " * $out , " : "", arguments;
  for (const ParmVarDecl* parameter : function->parameters()) {
    if (points_to_private(parameter->getType())) parameters += "global ";
    // Without const, so that each copy can get another value.
    const bool is_value = is_number(parameter->getType());
    parameters += is_value ? spell(parameter->getType()) + ' ' + parameter->getName().str()
                           : tokens_in(program, program.span(parameter));
    parameters += " , ";
    arguments += parameter->getName().str() + " , ";
  }
  return "kernel void " + std::string(program.mentions("unit").empty() ? "unit" : "$kernel") + " ( " + parameters +
         ") { " + (has_result ? "* $out = " : "") + function->getName().str() + " ( " + arguments + ") ; }";
}

Rewrite extraction_of(const Program& program, const FunctionDecl* function, const Items& items) {
  Rewrite rewrite;
  Index done = 0;
  for (const auto& [begin, item] : items) {
    if (done < begin) rewrite.remove({done, begin});
    done = item.end;
  }
  // A kernel has no private memory from outside to point to.
  for (const auto* declared : program.all<FunctionDecl>()) {
    if (!program.span(declared).valid() || !items.contains(program.tokens().item_at(program.name(declared)).begin))
      continue;
    for (const ParmVarDecl* parameter : declared->parameters()) {
      if (points_to_private(parameter->getType())) rewrite.insert(program.span(parameter).begin, "global");
    }
  }
  return rewrite.replace({done, program.tokens().size()}, caller_of(program, function));
}

}  // namespace

std::vector<std::vector<Edit>> extract_functions(const ExtractFunctions& request) {
  std::multimap<float, std::vector<Edit>, std::greater<>> by_work;
  parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    const Dependencies dependencies(program);
    const std::vector<float> work = estimate_work(program);
    for (const FunctionDecl* function : program.definitions()) {
      const Span body = program.span(function->getBody());
      if (is_kernel(function) || !body.valid()) continue;
      const float carried = std::reduce(work.begin() + body.begin, work.begin() + body.end);
      const auto items = dependencies.of(program.tokens().item_at(body.begin), request.max_tokens);
      if (carried == 0 || !items) continue;
      if (const Rewrite rewrite = extraction_of(program, function, *items); rewrite.possible())
        by_work.emplace(carried, rewrite.edits());
    }
  });
  std::vector<std::vector<Edit>> extractions;
  for (auto& [carried, edits] : by_work) extractions.push_back(std::move(edits));
  return extractions;
}

}  // namespace clshrink::passes
