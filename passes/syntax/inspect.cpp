// The faults that Clang does not warn about.
#include <fmt/format.h>

#include "passes/syntax/idle_code.h"
#include "passes/syntax/parse.h"
#include "passes/syntax/values.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// A use of a variable, or of a part of it.
struct Access {
  const Expr* whole;
  std::vector<std::optional<std::int64_t>> path;  // indices and fields, as far as they are constant
};

Access access_at(const Program& program, const Stmt* reference) {
  Access access{llvm::cast<Expr>(reference), {}};
  while (!access.whole->getType()->isPointerType() && base_of(program.parent(access.whole)) == access.whole) {
    access.whole = llvm::cast<Expr>(program.parent(access.whole));
    access.path.push_back(part_number(program, access.whole));
  }
  return access;
}

// A write at a varying index is taken to reach any element. One at a fixed index does not serve a varying read.
bool may_set(const Access& write, const Access& read) {
  return llvm::all_of(llvm::zip(write.path, read.path), [](const auto& steps) {
    const auto& [written_part, read_part] = steps;
    return !written_part || written_part == read_part;
  });
}

// Clang follows only whole scalars and vectors, not arrays, structs or local memory.
bool has_unset_part_read(const Program& program, const VarDecl* local) {
  if (local->hasInit() || !local->isLocalVarDecl()) return false;
  std::vector<Access> reads, writes;
  for (const Stmt* reference : program.references(local)) {
    Access access = access_at(program, reference);
    const Stmt* user = user_of(program, access.whole);
    const auto* unary = dyn_cast_or_null<UnaryOperator>(user);
    const bool escapes =
        access.whole->getType()->isArrayType() || (unary != nullptr && unary->getOpcode() == UO_AddrOf);
    if (escapes || isa_and_nonnull<UnaryExprOrTypeTraitExpr>(user)) return false;
    const bool is_set = is_assigned(program, access.whole) && !isa<CompoundAssignOperator, UnaryOperator>(user);
    (is_set ? writes : reads).push_back(std::move(access));
  }
  return llvm::any_of(reads, [&](const Access& read) {
    // An assignment does not feed its own right side.
    return llvm::none_of(writes, [&](const Access& write) {
      return may_set(write, read) && !program.span(user_of(program, write.whole)).holds(program.span(read.whole));
    });
  });
}

}  // namespace

Inspection answer(const Inspect& request) {
  Inspection found;
  Faults faults = parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    for (const auto* variable : program.all<VarDecl>()) {
      if (has_unset_part_read(program, variable))
        found.faults.insert(fmt::format("warning: '{}' is read where it is never set", variable->getName().str()));
    }
    for (const auto* function : program.all<FunctionDecl>()) {
      if (!function->hasBody() && !program.references(function).empty()) {
        found.faults.insert(fmt::format("warning: '{}' is used, but has no body", function->getNameAsString()));
      }
    }
    found.idle_code = idle_code(program);
  });
  found.faults.merge(faults);
  return found;
}

}  // namespace clshrink::passes
