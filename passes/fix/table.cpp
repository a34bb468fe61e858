#include <array>

#include "passes/analysis/compile_cost.h"
#include "passes/ast/function_parts.h"
#include "passes/fix/refactorings.h"
#include "passes/profile/estimate.h"

namespace clshrink::passes {

using namespace clang;

namespace {

using Role = Refactoring::Role;
using Sites = std::vector<Refactoring::Site>;

template <auto refactor>
void at_function(const UserSource& source, const FunctionDecl* function, Sites& sites) {
  sites.push_back({.offset = offset_of(source.program, function->getBeginLoc()),
                   .subject = function->getNameAsString() + "()",
                   .edits = refactor(source, function).edits()});
}

std::string subject_of(const Stmt* node) {
  if (const FunctionDecl* callee = callee_of(node)) return callee->getNameAsString() + "()";
  if (const auto* declaration = dyn_cast<DeclStmt>(node))
    return cast<NamedDecl>(*declaration->decl_begin())->getNameAsString();
  return is_loop(node)             ? "the loop"
         : isa<CompoundStmt>(node) ? "the block"
         : isa<Expr>(node)         ? "the expression"
                                   : "the statement";
}

template <class Node, auto refactor>
void at_each(const UserSource& source, const FunctionDecl* function, Sites& sites) {
  for (const Stmt* node : source.program.within(function->getBody())) {
    if (TextEdits edits = isa<Node>(node) ? refactor(source, cast<Node>(node)).edits() : TextEdits(); !edits.empty())
      sites.push_back({.offset = offset_of(source.program, node->getBeginLoc()),
                       .subject = subject_of(node),
                       .edits = std::move(edits)});
  }
}

void at_loops(const UserSource& source, const FunctionDecl* function, Sites& sites) {
  constexpr std::int64_t every_factor_up_to = 8;
  for (const Stmt* loop : llvm::make_filter_range(source.program.within(function->getBody()), is_loop)) {
    Refactoring::Site& site =
        sites.emplace_back(Refactoring::Site{.offset = offset_of(source.program, loop->getBeginLoc()),
                                             .subject = subject_of(loop),
                                             .edits = unroll(source, loop, 1).edits()});
    const std::int64_t trips = trip_count(source.program, loop);
    for (std::int64_t factor = 2; factor < trips; factor += trips <= every_factor_up_to ? 1 : factor)
      site.unrolled[factor] = unroll(source, loop, factor).edits();
  }
}

// The languages in which a refactoring keeps the meaning. C++ has references, destructors and overloads, none of which
// a rewrite that moves code or knows a built-in by its name takes into account.
enum Languages : std::uint8_t { opencl_c = 1, cpp_for_opencl = 2, cuda_cpp = 4, hip_cpp = 8, any_language = 15 };

Languages language_of(const UserSource& source) {
  if (&source.language == &opencl()) return source.program.is_cpp() ? cpp_for_opencl : opencl_c;
  return &source.language == &cuda() ? cuda_cpp : hip_cpp;
}

struct RefactoringRow {
  const char *name, *title;
  Role role;
  int languages;
  void (*find_sites)(const UserSource&, const FunctionDecl*, Sites&);
};

// In the order in which they are tried.
constexpr std::array refactorings{
    RefactoringRow{"static-inline", "static inline", Role::defines_inline, opencl_c, at_function<make_static>},
    RefactoringRow{"noinline", "noinline", Role::hint, any_language, at_function<forbid_inlining>},
    RefactoringRow{"no-unroll", "no unrolling", Role::hint, any_language, at_loops},
    RefactoringRow{"single-exit", "a single exit", Role::rewrites_jumps, opencl_c, at_function<single_exit>},
    RefactoringRow{"plain-built-in", "a built-in by its plain equivalent", Role::rewrite, opencl_c,
                   at_each<CallExpr, plain_equivalent>},
    RefactoringRow{"own-function", "a block in a function of its own", Role::rewrite, opencl_c,
                   at_each<CompoundStmt, extract_block>},
    RefactoringRow{"switch-to-if", "if for switch", Role::rewrites_jumps, opencl_c, at_each<SwitchStmt, switch_to_if>},
    RefactoringRow{"if-to-switch", "switch for if", Role::rewrites_jumps, opencl_c, at_each<IfStmt, if_to_switch>},
    RefactoringRow{"components", "a vector operation by components", Role::rewrite, opencl_c,
                   at_each<BinaryOperator, by_components>},
    RefactoringRow{"volatile", "volatile", Role::rewrite, any_language, at_each<DeclStmt, make_volatile>},
    RefactoringRow{"optnone", "optnone", Role::turns_optimiser_off, opencl_c | cpp_for_opencl | hip_cpp,
                   at_function<forbid_optimising>},
    RefactoringRow{"one-kernel", "one kernel per program", Role::splits_program, any_language,
                   at_function<guard_kernel>},
};

// A result of 3 is unlikely to be the true one.
TextEdits bypass_of(const UserSource& source, const FunctionDecl* function) {
  const QualType type = function->getReturnType();
  const std::string value = type->isVoidType()      ? ""
                            : type->isRecordType()  ? '(' + source.declaration(type) + "){0}"
                            : type->isPointerType() ? "0"
                                                    : "3";
  return SourceEdits(source)
      .insert(source.span(function->getBody()->getBeginLoc()).end, "return " + value + ';')
      .edits();
}

// A library that is compiled apart has no kernel function.
std::vector<const FunctionDecl*> functions_in_use(const Program& program) {
  std::set<const FunctionDecl*> reached;
  std::vector<const FunctionDecl*> functions = program.definitions();
  std::erase_if(functions, std::not_fn(runs_on_device));
  for (const FunctionDecl* kernel : llvm::make_filter_range(functions, is_kernel))
    llvm::copy(reached_from(program, kernel), std::inserter(reached, reached.end()));
  if (!reached.empty())
    std::erase_if(functions, [&](const FunctionDecl* function) { return !reached.contains(function); });
  // Only the instances of a template tell which functions and lambdas it calls.
  for (const Estimate::Node& node : program.is_cpp() ? estimate_code(program).nodes : std::vector<Estimate::Node>()) {
    const FunctionDecl* function = node.function != nullptr ? pattern_of(node.function) : nullptr;
    if (function != nullptr && program.is_written(function) && runs_on_device(node.function) &&
        !function->isInvalidDecl() && reached.insert(function).second && !llvm::is_contained(functions, function))
      functions.push_back(function);
  }
  return functions;
}

}  // namespace

std::vector<Refactoring> find_refactorings(const FindRefactorings& request) {
  std::vector<Refactoring> found;
  with_program(request.text, request.options, [&](const Program& program) {
    const UserSource source(program, request.text, request.options);
    const std::vector<const FunctionDecl*> functions = functions_in_use(program);
    for (const auto& [name, title, role, languages, find_sites] : refactorings) {
      Sites& sites = found.emplace_back(Refactoring{name, title, role, (languages & language_of(source)) != 0}).sites;
      if (!found.back().suits_language) continue;
      for (const FunctionDecl* function : functions) {
        const std::size_t before = sites.size();
        find_sites(source, function, sites);
        for (Refactoring::Site& site : llvm::drop_begin(sites, before)) {
          site.function = function->getNameAsString();
          site.bypass = bypass_of(source, function);
          if (role != Role::splits_program && source.is_shared_with_host(function))
            site.device_macro = source.language.device_macro;
        }
      }
      std::erase_if(sites, [](const Refactoring::Site& site) { return site.edits.empty(); });
    }
  });
  return found;
}

}  // namespace clshrink::passes
