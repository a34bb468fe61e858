// How much code a kernel has, and what a further copy of it takes.
#include "passes/analysis/compile_cost.h"
#include "passes/analysis/optimised_away.h"
#include "passes/ast/expression_uses.h"
#include "passes/ast/function_parts.h"
#include "passes/ast/parse.h"
#include "passes/profile/work.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// With each function and each explicit instance that names one of them.
Weight::Copied copied_with(const Program& program, llvm::function_ref<bool(const FunctionDecl*)> is_copied) {
  const Tokens& tokens = program.tokens();
  std::map<Span, std::string> names;  // of all that could be copied
  for (const Span instantiation : explicit_instantiations(program)) names[instantiation];
  std::vector<Span> unread;
  for (const auto* function : program.all<FunctionDecl>()) {
    if (!program.span(function).valid() || function->getIdentifier() == nullptr || isa<CXXMethodDecl>(function))
      continue;
    names[tokens.item_at(program.name(function))] = function->getName();
    if (is_copied(function)) unread.push_back(tokens.item_at(program.name(function)));
  }
  Weight::Copied copied;
  std::set<Span> items;
  while (!unread.empty()) {
    const Span item = unread.back();
    unread.pop_back();
    if (!names.contains(item)) return {};
    if (!items.insert(item).second || names[item].empty() || !copied.names.insert(names[item]).second) continue;
    for (const Index mention : program.mentions(names[item])) unread.push_back(tokens.item_at(mention));
  }
  copied.items.assign(items.begin(), items.end());
  return copied;
}

// Whether the first use of an array reads it. Nothing if it has no use.
std::optional<bool> is_read_first(const Program& program, const VarDecl* array, int depth = 0) {
  constexpr int max_depth = 8;
  const std::vector<const Stmt*>& uses = program.references(array);
  for (const Stmt* use : uses) {
    const Stmt* user = user_of(program, cast<Expr>(use));
    const auto* call = dyn_cast_or_null<CallExpr>(user);
    if (call == nullptr) {
      if (base_of(user) != use) return false;
      const auto* write = dyn_cast_or_null<BinaryOperator>(write_to(program, cast<Expr>(user)));
      const auto is_on_the_right = [&](const Stmt* other) {
        return program.span(write->getRHS()).holds(program.span(other));
      };
      if (write != nullptr) return write->isCompoundAssignmentOp() || llvm::any_of(uses, is_on_the_right);
      return !is_assigned(program, cast<Expr>(user));
    }
    const FunctionDecl* callee = callee_of(call) != nullptr ? as_written(callee_of(call))->getAsFunction() : nullptr;
    if (callee == nullptr || !callee->isDefined() || depth == max_depth) return false;
    for (const auto& [parameter, argument] : llvm::zip(callee->getDefinition()->parameters(), arguments_of(call))) {
      if (argument->IgnoreParenImpCasts() != use) continue;
      if (const std::optional<bool> is_read = is_read_first(program, parameter, depth + 1)) return is_read;
    }
  }
  return std::nullopt;
}

// Clang warns only of scalars. The compiler may drop all code that works on unset values, or a vendor may.
bool reads_unset_array(const Program& program) {
  return llvm::any_of(program.all<VarDecl>(), [&](const VarDecl* variable) {
    return variable->getType()->isArrayType() && variable->isLocalVarDecl() && variable->hasLocalStorage() &&
           !variable->hasInit() && may_be_private(variable->getType()) &&
           is_read_first(program, variable).value_or(false);
  });
}

}  // namespace

Weight weigh(const Weigh& request) {
  Weight weight{.has_counter = request.dialect.options.command.compiler != ToolkitCommand::Compiler::nvrtc};
  Faults faults = parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    weight.instructions = size_of(estimate_code(program, optimised_away(program)).map);
    const std::vector<const FunctionDecl*> roots = entry_points(program);
    weight.kernels = copied_with(program, [&](const FunctionDecl* each) { return llvm::is_contained(roots, each); });
    // The compilers of C++ for GPUs inline nearly everything, and its functions cannot be renamed by name alone.
    weight.functions = program.is_cpp() ? weight.kernels : copied_with(program, [](auto /*any*/) { return true; });
    if (reads_unset_array(program)) weight.faults.insert("warning: an array is read before it is set");
  });
  weight.faults.merge(faults);
  return weight;
}

}  // namespace clshrink::passes
