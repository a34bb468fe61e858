// int g(int a) {...}  int f(int a, int *p) { return g(a) + *p; }  kernel void k() {... f(x, &y) ...}  ->
// int g(int a) {...}  int f(int a, global int *p) {...}  kernel void unit(global int *out, int a, global int *p) {
// *out = f(a, p); }
#include <numeric>

#include "passes/analysis/compile_cost.h"
#include "passes/ast/expression_uses.h"
#include "passes/ast/inlining.h"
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

// Removes all but the items, and puts `ending` after them.
Rewrite only(const Program& program, const Items& items, std::string ending = "") {
  Rewrite rewrite;
  Index done = 0;
  while (program.tokens()[done].starts_with("#include") || program.tokens()[done].starts_with("#define")) ++done;
  for (const auto& [begin, item] : items) {
    if (done < begin) rewrite.remove({done, begin});
    done = std::max(done, item.end);
  }
  const Span rest{done, program.tokens().size()};
  if (!ending.empty()) return rewrite.replace(rest, std::move(ending));
  return rest.size() > 0 ? rewrite.remove(rest) : rewrite;
}

Rewrite extraction_of(const Program& program, const FunctionDecl* function, const Items& items) {
  if (program.calls(function).empty()) return only(program, items);
  Rewrite rewrite = only(program, items, caller_of(program, function));
  // A kernel has no private memory from outside to point to.
  for (const auto* declared : program.all<FunctionDecl>()) {
    if (!program.span(declared).valid() || !items.contains(program.tokens().item_at(program.name(declared)).begin))
      continue;
    for (const ParmVarDecl* parameter : declared->parameters()) {
      if (points_to_private(parameter->getType())) rewrite.insert(program.span(parameter).begin, "global");
    }
  }
  return rewrite;
}

// The shortest body with which a call still looks the same from outside: it writes where the function may write.
std::string stand_in_for(const FunctionDecl* function) {
  std::string body;
  for (const ParmVarDecl* parameter : function->parameters()) {
    const QualType target = parameter->getType()->getPointeeType();
    if (!target.isNull() && is_number(target) && !target.isConstQualified() && !parameter->getName().empty())
      body += "* " + parameter->getName().str() + " += 1 ; ";
  }
  return function->getReturnType()->isVoidType() ? body : body + "return 1 ;";
}

// A large function stays a call, and its short stand-in must too.
Rewrite with_stand_ins(const Program& program, std::size_t max_tokens, const Dependencies& dependencies) {
  Rewrite rewrite;
  for (const FunctionDecl* function : program.definitions()) {
    const Span item = program.tokens().item_at(program.name(function));
    const bool has_plain_result = function->getReturnType()->isVoidType() || is_number(function->getReturnType());
    if (!is_kernel(function) && has_plain_result && item.valid() && !dependencies.of(item, max_tokens))
      rewrite.insert(item.begin, "__attribute__ ( ( noinline ) )")
          .replace(inside(program.span(function->getBody())), stand_in_for(function));
  }
  return rewrite;
}

// Of each function, with what it calls and as often as it is called.
std::map<std::string, float> work_by_function(const Text& kernel, const Dialect& dialect) {
  std::map<std::string, float> by_function;
  parse(kernel.text, dialect, [&](ASTContext& tree) {
    const Program program(kernel, &tree);
    const std::vector<float> work = estimate_work(program);
    for (const FunctionDecl* function : program.definitions()) {
      if (const Span body = program.span(function->getBody()); body.valid())
        by_function[function->getNameAsString()] = std::reduce(work.begin() + body.begin, work.begin() + body.end);
    }
  });
  return by_function;
}

}  // namespace

std::vector<std::vector<Edit>> extract_functions(const ExtractFunctions& request) {
  std::map<std::string, float> work = work_by_function(request.unthinned, request.dialect);
  std::vector<std::vector<Edit>> extractions;
  parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    const Dependencies dependencies(program);
    if (const Rewrite rewrite = with_stand_ins(program, request.max_tokens, dependencies);
        rewrite.possible() && !rewrite.edits().empty())
      extractions.push_back(rewrite.edits());

    std::map<float, std::vector<Edit>, std::greater<>> by_work;  // which keeps one of several twins
    for (const FunctionDecl* function : program.definitions()) {
      const float carried = work[function->getNameAsString()];
      if (is_kernel(function) || !runs_on_device(function) || carried == 0) continue;
      const auto items = dependencies.of(program.tokens().item_at(program.name(function)), request.max_tokens);
      if (!items) continue;
      if (const Rewrite rewrite = extraction_of(program, function, *items); rewrite.possible())
        by_work.emplace(carried, rewrite.edits());
    }
    // Any code is expensive if it is repeated often enough, but code that adds next to nothing is not the user's
    // trouble.
    constexpr float min_share = 0.02F;
    float most = 0;
    for (const auto& [name, carried] : work) most = std::max(most, carried);
    for (auto& [carried, edits] : by_work)
      if (carried >= min_share * most) extractions.push_back(std::move(edits));
  });
  for (auto& edits : extractions) translate(edits, language_for(request.dialect.options.extension));
  return extractions;
}

std::vector<Edit> sample_uncalled(const SampleUncalled& request) {
  std::vector<Edit> edits;
  parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    const Dependencies dependencies(program);
    std::vector<Span> uncalled;
    for (const FunctionDecl* function : program.definitions()) {
      const Span item = program.tokens().item_at(program.name(function));
      if (is_kernel(function) == request.of_kernels && program.calls(function).empty() && item.valid())
        uncalled.push_back(item);
    }
    if (request.of_kernels && request.share * static_cast<double>(uncalled.size()) < 2) return;
    // From the largest down, each function earns its share of tokens, and one is taken when they pay for it.
    std::ranges::stable_sort(uncalled, std::greater(), &Span::size);
    Items kept;
    double earned = 0;
    for (const Span item : uncalled) {
      earned += request.share * item.size();
      if (earned < item.size() / 2.0) continue;
      earned -= item.size();
      kept.merge(dependencies.of(item, SIZE_MAX).value_or(Items()));
    }
    if (!kept.empty()) edits = only(program, kept).edits();
  });
  return edits;
}

}  // namespace clshrink::passes
