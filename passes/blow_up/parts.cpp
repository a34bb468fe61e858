// The parts of a program that a compiler builds one by one.
#include <clang/AST/Attr.h>

#include <algorithm>

#include "passes/ast/expression_uses.h"
#include "passes/ast/parse.h"
#include "passes/blow_up/dependencies.h"
#include "passes/profile/work.h"

namespace clshrink::passes {

using namespace clang;

namespace {

Rewrite root_alone(const Dependencies& dependencies, const Estimate::Node& root) {
  if (root.variable != nullptr) return dependencies.only({dependencies.item_of(root.variable)});
  if (!root.function->isTemplateInstantiation()) return dependencies.only({dependencies.item_of(root.function)});
  const std::string instantiation = explicit_instantiation_of(root.function);
  return instantiation.empty() ? Rewrite::impossible() : dependencies.only({}, {new_tokens(instantiation)});
}

// An instance of a static member exists only for the sake of some other variable, which may cost nothing by itself.
Rewrite variables_alone(const Program& program, const Dependencies& dependencies) {
  std::vector<Span> items;
  for (const auto* variable : program.all<VarDecl>())
    if (variable->isFileVarDecl()) items.push_back(dependencies.item_of(variable));
  return dependencies.only(items);
}

Rewrite sample_of_uncalled(const Program& program, const Dependencies& dependencies, bool of_kernels) {
  constexpr double share = 1.0 / 8;  // of their tokens
  std::vector<Span> uncalled, kept;
  for (const FunctionDecl* function : program.definitions()) {
    const bool is_built = runs_on_device(function) && !function->isTemplated() && !isa<CXXMethodDecl>(function);
    if (is_built && is_kernel(function) == of_kernels && (of_kernels || program.calls(function).empty()))
      uncalled.push_back(dependencies.item_of(function));
  }
  // From the largest down, each function earns its share of tokens, and one is taken when they pay for it.
  std::ranges::stable_sort(uncalled, std::greater(), &Span::size);
  double earned = 0;
  for (const Span item : uncalled) {
    earned += share * item.size();
    if (earned < item.size() / 2.0) continue;
    earned -= item.size();
    kept.push_back(item);
  }
  return kept.size() < (of_kernels ? 2 : 1) ? Rewrite::impossible() : dependencies.only(kept);
}

// The shortest body with which a call still looks the same from outside: it writes where the function may write.
std::string stand_in_for(const FunctionDecl* function) {
  std::string body;
  for (const ParmVarDecl* parameter : function->parameters()) {
    const QualType target = parameter->getType()->getPointeeType();
    if (parameter->getType()->isPointerType() && is_number(target) && !target.isConstQualified() &&
        !parameter->getName().empty())
      body += "* " + parameter->getName().str() + " += 1 ; ";
  }
  return function->getReturnType()->isVoidType() ? body : body + "return 1 ;";
}

// A compiler may leave a large function a call, and then its short stand-in must be one too.
Rewrite with_stand_ins(const Program& program, const Estimate& estimate) {
  constexpr double large = 2000;  // instructions
  std::set<const FunctionDecl*> done;
  Rewrite rewrite;
  for (const auto& [node, part] : llvm::zip(estimate.nodes, estimate.map.parts)) {
    const FunctionDecl* function = node.function;
    if (function == nullptr || node.loop != nullptr || part.size < large || is_kernel(function) ||
        function->isTemplateInstantiation() || function->isConstexpr() || function->hasAttr<AlwaysInlineAttr>() ||
        !done.insert(function).second)
      continue;
    const Span item = program.tokens().item_at(program.name(function)),
               body = inside(program.span(function->getBody()));
    if (item.valid() && body.valid() &&
        (function->getReturnType()->isVoidType() || is_number(function->getReturnType())))
      rewrite.insert(item.begin, "__attribute__ ( ( noinline ) )").replace(body, stand_in_for(function) + " ;");
  }
  return rewrite;
}

}  // namespace

ProgramParts find_parts(const FindParts& request) {
  constexpr std::size_t max_roots = 3;
  ProgramParts parts;
  parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    const Dependencies dependencies(program);
    const auto edits_of = [&](const Rewrite& rewrite) {
      Edits edits = rewrite.possible() ? rewrite.edits() : Edits();
      translate(edits, language_for(request.dialect.options.extension));
      return edits;
    };
    const Estimate estimate = estimate_code(program);
    // The instances of one template are one answer, and count together.
    std::map<Span, std::pair<double, std::size_t>> by_item;
    for (const std::size_t root : roots_of(estimate.map)) {
      const auto [function, loop, variable] = estimate.nodes[root];
      const Span item = dependencies.item_of(variable != nullptr ? static_cast<const Decl*>(variable) : function);
      by_item.try_emplace(item, 0, root).first->second.first += estimate.map.parts[root].size;
    }
    std::multimap<double, std::size_t, std::greater<>> by_size;
    for (const auto& [item, root] : by_item) by_size.insert(root);
    for (const auto& [size, root] : by_size) {
      if (parts.roots.size() == max_roots) break;
      const VarDecl* variable = estimate.nodes[root].variable;
      const Rewrite alone = variable != nullptr && variable->getTemplateInstantiationPattern() != nullptr
                                ? variables_alone(program, dependencies)
                                : root_alone(dependencies, estimate.nodes[root]);
      if (alone.possible()) parts.roots.push_back(edits_of(alone));
    }
    parts.stand_ins = edits_of(with_stand_ins(program, estimate));
    parts.some_kernels = edits_of(sample_of_uncalled(program, dependencies, true));
    parts.some_uncalled = edits_of(sample_of_uncalled(program, dependencies, false));
  });
  return parts;
}

}  // namespace clshrink::passes
